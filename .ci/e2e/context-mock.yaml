# The named fixtures that @modelcontextprotocol/conformance looks for, as far as they are plain data.
formatVersion: 1

tools:
  - name: test_simple_text
    content: [{ type: text, text: Plain text. }]
  - name: test_image_content
    content:
      - &pixel { type: image, mimeType: image/png, data: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNQaDgAAAIkAWHdFJqQAAAAAElFTkSuQmCC" }
  - name: test_audio_content
    content:
      - { type: audio, mimeType: audio/wav, data: "UklGRigAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQQAAACAgICA" }
  - name: test_embedded_resource
    content:
      - &note { type: resource, resource: { uri: "test://embedded-resource", mimeType: text/plain, text: A note. } }
  - name: test_multiple_content_types
    content: [{ type: text, text: A picture and a note. }, *pixel, *note]
  - name: test_error_handling
    error: { message: This tool always fails. }
  - name: test_tool_with_logging
    steps: [Starting, Working, Finishing]
  - name: test_tool_with_progress
    steps: [Starting, Working, Finishing]
  - name: test_logging_tool
    steps: [Working]
  - name: test_custom_headers
    inputSchema:
      type: object
      properties:
        region: { type: string, x-mcp-header: Region }
  - name: json_schema_2020_12_tool
    inputSchema:
      $schema: https://json-schema.org/draft/2020-12/schema
      type: object
      $defs:
        address: { $anchor: addressDef, type: object, properties: { city: { type: string } } }
      properties:
        address: { $ref: "#/$defs/address" }
        contactMethod: { enum: [phone, email] }
        phone: { type: string }
        email: { type: string }
      allOf:
        - anyOf: [{ required: [phone] }, { required: [email] }]
      if: { required: [contactMethod], properties: { contactMethod: { const: phone } } }
      then: { required: [phone] }
      else: { required: [email] }
      additionalProperties: false

resources:
  - { uri: "test://static-text", text: Plain text. }
  - { uri: "test://watched-resource", text: Watch this. }
  - { uri: "test://static-binary", mimeType: image/png, blob: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNQaDgAAAIkAWHdFJqQAAAAAElFTkSuQmCC" }
  - { uriTemplate: "test://template/{id}/data", data: { id: "{{id}}" } }

prompts:
  - name: test_simple_prompt
    messages: [{ text: Say something. }]
  - name: test_prompt_with_arguments
    arguments:
      - { name: arg1, required: true, values: [paris, parma, oslo] }
      - { name: arg2, required: true }
    messages: [{ text: "Compare {{arg1}} with {{arg2}}." }]
  - name: test_prompt_with_embedded_resource
    arguments: [{ name: resourceUri, required: true }]
    messages:
      - content: { type: resource, resource: { uri: "{{resourceUri}}", mimeType: text/plain, text: A note. } }
      - text: Sum up the note.
  - name: test_prompt_with_image
    messages: [{ content: *pixel }, { text: Describe the picture. }]

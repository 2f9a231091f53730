# What `mcpconform mock --config` serves. It reloads when you save.
# Every section is optional. `mcpconform schemas` exports this file's schema for your editor.
formatVersion: 1

# Your entries join the built-in ones (gpt-4, calculator, weather and so on).
# Set this to false to serve yours alone.
builtins: true

# The same seed, model and request always give the same answer.
seed: 1
activeModel: gpt-4

timing:
  latencyMs: 0 # before any answer
  firstTokenMs: 300 # then, before a stream's first token
  tokensPerSecond: 30
  jitter: 0.25 # each wait varies by up to this fraction

models:
  - id: acme/chat:7b
    kind: text # or image, or speech
    name: Acme Chat
    timing: { tokensPerSecond: 10 }

# The first answer that matches is given; other prompts get generated ones.
# Match on model, prompt (whole), contains (any letter case) or regex.
answers:
  - match: { contains: refund }
    text: Refunds take three to five working days.

  - match: { prompt: flaky }
    sequence: # one for each request in turn; the last repeats
      - error: { status: 503, code: overloaded, message: Try again. }
      - text: It worked this time.

  - match: { model: whisper-1, contains: meeting } # for speech, the file's name
    transcript: Let us begin with the roadmap.

  # - match: { contains: logo }
  #   image: logo.png # a PNG beside this file, or a data URL

# Disabling a module takes away its endpoints, tools, resources and prompts.
modules:
  - name: shop
    description: Orders and returns
    endpoints:
      - path: /shop/hours
        response: { opens: "09:00", closes: "17:00" }

tools:
  - name: find-order
    description: Looks an order up
    module: shop
    inputSchema: # input that does not fit gets a 400
      type: object
      required: [id]
      properties:
        id: { type: string, examples: [A-1001] }
    result: { status: shipped, items: 2 }

resources:
  - uri: shop://returns
    description: The returns policy
    module: shop
    data: { days: 30 } # or text, or blob (base64)

  - uriTemplate: shop://orders/{id}
    description: One order
    module: shop
    data: { id: "{{id}}", status: shipped }

# Prompts are served over the Model Context Protocol, at /mcp.
prompts:
  - name: apologise
    description: Asks for an apology to a customer
    module: shop
    arguments:
      - { name: customer, required: true }
    messages:
      - text: Write a short apology to {{customer}} for a late order.

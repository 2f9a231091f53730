# Format 1, with every key. Each later release must read this file as it stands.
formatVersion: 1
builtins: false
name: Acme AI
version: 2.10
seed: 42
activeModel: org/model:13b
timing: { latencyMs: 5, firstTokenMs: 20, tokensPerSecond: 500, jitter: 0.1 }
models:
  - { id: modèle à deux, name: Deux, version: 1.0, description: Second, timing: { latencyMs: 1 } }
  - { id: "org/model:13b", kind: text }
  - { id: painter, kind: image }
  - { id: ears, kind: speech }
modules:
  - name: shop/front
    version: 3.0.0
    description: Orders
    endpoints:
      - { path: /shop/hours, response: { opens: "09:00" } }
      - { path: /shop/order, tool: find order }
  - { name: attic, enabled: false }
tools:
  - name: find order
    title: Find an order
    description: Looks an order up
    module: shop/front
    inputSchema: { type: object, required: [id], properties: { id: { type: string } } }
    outputSchema: { type: object, required: [items] }
    result: { items: 9007199254740993 }
    steps: [Searching]
  - { name: greet, content: [{ type: text, text: Hello }] }
  - { name: broken, error: { status: 502, code: upstream, message: No luck } }
  - { name: dusty, module: attic }
resources:
  - { uri: "shop://returns?lang=en", name: returns, description: Policy, module: shop/front, data: { days: 30 } }
  - { uri: "file:///read%20me.md", mimeType: text/markdown, text: "# Hi" }
  - { uri: "bytes://three", blob: AQID }
  - { uriTemplate: "shop://orders/{id}", data: { id: "{{id}}" } }
prompts:
  - name: apologise
    description: Says sorry
    module: shop/front
    arguments: [{ name: customer, description: Who, required: true, values: [Acme] }]
    messages:
      - { role: user, text: "Apologise to {{customer}}." }
      - { role: assistant, content: { type: text, text: Sorry. } }
answers:
  - { match: { model: "org/model:13b", prompt: ping }, text: pong }
  - { match: { contains: Refund }, text: Three to five working days. }
  - match: { regex: "^order \\d+$" }
    sequence:
      - error: { status: 429, code: slow_down, message: Wait }
      - text: First
      - text: Last
  - { match: { contains: logo }, image: "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==" }
  - { match: { contains: meeting }, transcript: Let us begin. }
  - { match: { prompt: fail }, error: { message: Scripted } }

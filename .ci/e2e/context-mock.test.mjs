// The mock's JSON-RPC side, judged by the protocol's official TypeScript clients and conformance suite.
import assert from "node:assert/strict";
import { readdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";

import { Client as ClientV2, StreamableHTTPClientTransport as HttpV2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as StdioV2 } from "@modelcontextprotocol/client/stdio";
import { discoverOAuthProtectedResourceMetadata, extractResourceMetadataUrl } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { binary, run, startMock, tempDir } from "./support.mjs";

const clients = [
  { name: "1.x client", Client: ClientV1, Http: HttpV1, Stdio: StdioV1 },
  { name: "2.x client, with a handshake", Client: ClientV2, Http: HttpV2, Stdio: StdioV2, mode: "legacy", revision: "2025-11-25" },
  { name: "2.x client, stateless", Client: ClientV2, Http: HttpV2, Stdio: StdioV2, mode: "auto", revision: "2026-07-28" },
];

const transports = {
  async HTTP(t, { Http }, args) {
    const { url } = await startMock(t, [...args, "--token", "s3cret-token"]);
    return new Http(new URL(`${url}/mcp`), { requestInit: { headers: { Authorization: "Bearer s3cret-token" } } });
  },
  stdio: (_, { Stdio }, args) => new Stdio({ command: binary, args: ["mock", "--stdio", "--quiet", ...args] }),
};

const names = (items) => items.map(({ name }) => name);

for (const kind of clients) {
  for (const [over, makeTransport] of Object.entries(transports)) {
    test(`the ${kind.name} works over ${over}`, { timeout: 30_000 }, async (t) => {
      const config = path.join(await tempDir(t), "mock.yaml");
      await writeFile(config, "seed: 1\n");
      const changed = Promise.withResolvers();
      const client = new kind.Client(
        { name: "e2e", version: "1" },
        { versionNegotiation: { mode: kind.mode }, listChanged: { tools: { onChanged: (_, tools) => changed.resolve(tools) } } },
      );
      const errors = [];
      client.onerror = (error) => errors.push(error);
      // Registered first, so that the client leaves before the mock stops.
      t.after(() => client.close());
      await client.connect(await makeTransport(t, kind, ["--instant", "--config", config]));
      assert.equal(client.getNegotiatedProtocolVersion?.(), kind.revision);

      // Having listed the tools, the client checks each result against its output schema.
      const { tools } = await client.listTools();
      assert.deepEqual(names(tools), ["calculator", "forecast", "gpt-4", "claude-3-opus", "stable-diffusion", "whisper-1"]);
      const product = await client.callTool({ name: "calculator", arguments: { expression: "6 * 7" } });
      assert.deepEqual(product.structuredContent, { result: 42 });
      assert.equal((await client.callTool({ name: "calculator", arguments: { expression: 6 } })).isError, true);
      await assert.rejects(client.callTool({ name: "absent" }), { code: -32602 });

      const picture = await client.callTool({ name: "stable-diffusion", arguments: { prompt: "A hill", width: 64, height: 48 } });
      assert.equal(Buffer.from(picture.content[0].data, "base64").readUInt32BE(16), 64);

      const { resources } = await client.listResources();
      const { contents } = await client.readResource({ uri: resources[0].uri });
      assert.equal(JSON.parse(contents[0].text).conditions, "sunny");
      const { messages } = await client.getPrompt({ name: "weather-report", arguments: { city: "Oslo" } });
      assert.match(messages[0].content.text, /Oslo/);
      const { completion } = await client.complete({ ref: { type: "ref/prompt", name: "weather-report" }, argument: { name: "city", value: "t" } });
      assert.deepEqual(completion.values, ["Tokyo"]);

      await writeFile(config, "builtins: false\ntools: [{ name: fresh }]\n");
      assert.deepEqual(names(await changed.promise), ["fresh"]);
      assert.deepEqual(errors, []);
    });
  }
}

test("a text model's progress spells out the answer that REST gives", async (t) => {
  const client = new ClientV1({ name: "e2e", version: "1" });
  t.after(() => client.close());
  const { url } = await startMock(t, ["--instant"]);
  await client.connect(new HttpV1(new URL(`${url}/mcp`)));
  const input = { prompt: "Tell me about tides", max_tokens: 20 };
  let typed = "";
  const result = await client.callTool({ name: "gpt-4", arguments: input }, undefined, { onprogress: ({ message }) => (typed += message) });
  const { response } = await (await fetch(`${url}/model/gpt-4/infer`, { method: "POST", body: JSON.stringify(input) })).json();
  assert.deepEqual([typed, result.content[0].text], [response, response]);
});

test("the client finds the resource metadata, from the 401 and without it", async (t) => {
  const { url } = await startMock(t, ["--token", "s3cret-token", "--base-path", "/api"]);
  const endpoint = `${url}/_mock/s/one/mcp`;
  const refusal = await fetch(endpoint, { method: "POST" });
  assert.equal(refusal.status, 401);
  assert.ok(extractResourceMetadataUrl(refusal));
  for (const resourceMetadataUrl of [extractResourceMetadataUrl(refusal), undefined]) {
    assert.equal((await discoverOAuthProtectedResourceMetadata(endpoint, { resourceMetadataUrl })).resource, endpoint);
  }
});

// The checks that need a tool or prompt with a behaviour which no configuration can give.
const needsFixture = {
  "a tool that asks the client for sampling or elicitation": /^(tools-call-(sampling|elicitation)|elicitation-sep\d+-general)$/,
  "test_input_required_result_*": /^sep-2322-/,
  test_missing_capability: /^sep-2575-(server-rejects-undeclared-capability|missing-capability-http-400)$/,
  test_streaming_elicitation: /^sep-2575-http-server-no-independent-requests-on-stream$/,
  "test_trigger_*_change": /^sep-2575-server-sends-(tools|prompts)-list-changed-on-subscription$/,
};

for (const { program, args, passes } of [
  { program: "@modelcontextprotocol/conformance", args: [], passes: 31 },
  { program: "conformance-next", args: ["--spec-version", "2025-11-25"], passes: 68 },
  { program: "conformance-next", args: ["--spec-version", "2026-07-28"], passes: 127 },
]) {
  test(`${[program, ...args].join(" ")} misses only fixtures`, async (t) => {
    const { url } = await startMock(t, ["--quiet", "--config", path.join(import.meta.dirname, "context-mock.yaml")]);
    const results = await tempDir(t);
    const script = path.join(import.meta.dirname, "node_modules", program, "dist/index.js");
    await run(process.execPath, [script, "server", "--url", `${url}/mcp`, "--suite", "all", "--output-dir", results, ...args]);

    const checks = [];
    for (const scenario of await readdir(results)) {
      checks.push(...JSON.parse(await readFile(path.join(results, scenario, "checks.json"), "utf8")));
    }
    const faults = checks
      .filter(({ id, status }) => ["FAILURE", "WARNING"].includes(status) && !Object.values(needsFixture).some((ids) => ids.test(id)))
      .map(({ id, errorMessage }) => `${id}: ${errorMessage}`);
    assert.deepEqual(faults, []);
    assert.equal(checks.filter(({ status }) => status === "SUCCESS").length, passes);
  });
}

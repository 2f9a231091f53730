import assert from "node:assert/strict";
import { once } from "node:events";
import { symlink } from "node:fs/promises";
import { createServer } from "node:net";
import path from "node:path";
import { test } from "node:test";
import { recipeProject } from "./recipes.mjs";
import { binary, chromiumPath, npmBin, run, tempDir } from "./support.mjs";

const app = `<!doctype html>
<form><input aria-label="Message"><button>Send</button></form>
<p role="log"></p>
<p role="alert"></p>
<script type="module">
  import { streamText } from "./stream.ts";
  document.querySelector("form").onsubmit = async (event) => {
    event.preventDefault();
    try {
      for await (const piece of streamText("/api", { prompt: document.querySelector("input").value })) {
        document.querySelector("[role=log]").append(piece);
      }
    } catch (error) {
      document.querySelector("[role=alert]").append(error.message);
    }
  };
</script>`;

const proxySpec = `
import { test, expect } from "@playwright/test";

test("the proxy passes on the start of a stream that is still open", async ({ baseURL }) => {
  const response = await fetch(baseURL + "/api/model/infer", {
    method: "POST",
    headers: { "x-mock-timing": "tokensPerSecond=0.01" },
    body: JSON.stringify({ prompt: "Write a short story", stream: true }),
  });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  expect((await reader.read()).value).toMatch(/^data: .*\\n\\n$/);
  await reader.cancel();
});

test("the proxy keeps a resource's URI whole", async ({ request }) => {
  expect(await (await request.get("/api/resources/weather://san-francisco")).json()).toMatchObject({ conditions: "sunny" });
});
`;

const thisMachine = `
import recipe from "./playwright.config.js";
export default { ...recipe, use: { ...recipe.use, launchOptions: { executablePath: process.env.CHROMIUM } } };
`;

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

test("the Vite and Playwright recipes work as the manual gives them", async (t) => {
  const [mockPort, vitePort] = await freePorts(2);
  const files = { "index.html": app, "proxy.spec.js": proxySpec, "machine.config.js": thisMachine };
  const cwd = await recipeProject(t, files, { 3000: mockPort, 5173: vitePort });
  const bin = await tempDir(t);
  await symlink(binary, path.join(bin, "mcpconform"));

  const env = { PATH: bin + path.delimiter + process.env.PATH, CHROMIUM: chromiumPath() };
  const { code, stdout, stderr } = await run(npmBin("playwright"), ["test", "--config", "machine.config.js", "--workers", "2"], { cwd, env });
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /4 passed/);
});

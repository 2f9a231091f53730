// Runs the suite on servers that others wrote. Each finding expected here was confirmed against the specification;
// docs/real-servers.md lists them with their rules.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import path from "node:path";
import { test } from "node:test";
import { cli, npmBin, root, run, tempDir } from "./support.mjs";

const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;
const npmServer = (name, ...args) => [process.execPath, npmBin(`mcp-server-${name}`), ...args].map(quote).join(" ");

/** Checks a target, and demands exactly these failures and warnings, and the same again from the stored evidence. */
async function expectFindings(t, target, { tools, offers, failed = [], warned = [], passed = [] }) {
  const dir = await tempDir(t);
  const [config, file] = [path.join(dir, "config.json"), path.join(dir, "report.json")];
  await writeFile(config, JSON.stringify({ tools }));
  const { code, stderr } = await cli(["check", ...target, "--allow", "all", "--config", config, "--report", `json=${file}`]);
  assert.equal(code, failed.length > 0 ? 1 : 0, stderr);

  const report = JSON.parse(await readFile(file, "utf8"));
  const having = (status) => report.checks.filter((c) => c.status === status).map((c) => c.id.replace("context.", ""));
  assert.equal(report.protocol, "context");
  assert.ok(report.notes.some((note) => note.endsWith(`offers: ${offers.join(", ")}.`)), report.notes.join("\n"));
  assert.deepEqual(having("failed").sort(), failed.toSorted());
  assert.deepEqual(having("warned").sort(), warned.toSorted());
  assert.deepEqual(passed.filter((id) => !having("passed").includes(id)), []);
  assert.deepEqual(report.checks.filter((c) => c.status === "not-run" && !c.blockedBy), []);

  const called = report.exchanges.filter((x) => x.endpoint === "tools/call" && x.request.body).map((x) => JSON.parse(x.request.body).params.name);
  assert.deepEqual(new Set(called), new Set([...Object.keys(tools), "mcpconform-no-such-tool"]));

  const verified = await cli(["verify", file]);
  assert.equal(verified.code, 0, verified.stdout + verified.stderr);
  return report;
}

/** Starts the HTTP server that `launch(port)` spawns, and gives the arguments that check it. */
async function serve(t, launch, endpoint = "/mcp") {
  const placeholder = createServer().listen(0, "127.0.0.1");
  await once(placeholder, "listening");
  const { port } = placeholder.address();
  await once(placeholder.close(), "close");
  const child = launch(port);
  const closed = once(child, "close");
  t.after(() => child.kill() && closed);
  return [`http://127.0.0.1:${port}${endpoint}`, "--wait", "60s"];
}

/** Builds a Go program of the module in `cwd`, and gives its path. */
async function build(t, cwd, source) {
  const program = path.join(await tempDir(t), "server");
  const built = await run("go", ["build", "-o", program, source], { cwd, timeout: 600_000 });
  assert.equal(built.code, 0, built.stderr);
  return program;
}

const overHTTP = ["2025-11-25", "2025-06-18", "2025-03-26"];
const overStdio = [...overHTTP, "2024-11-05"];
const fromTypeScriptSDK = ["tools.unknown", "pagination.invalid-cursor"];
const fromTypeScriptStdio = [...fromTypeScriptSDK, "messages.batch-superseded"];
const structured = ["tools.call", "tools.structured", "tools.validates-input"];

// Not gzip-file-as-resource, which fetches a URL, nor get-env, which prints the environment.
const everything = {
  tools: {
    echo: { message: "hello" },
    "get-structured-content": { location: "Chicago" },
    "get-tiny-image": {},
    "get-resource-links": { count: 2 },
    "trigger-long-running-operation": { duration: 0.1, steps: 2 },
  },
  passed: [...structured, "tools.progress", "resources.read", "resources.subscribe", "prompts.get", "completion.result"],
};

test("server-everything over stdio", (t) =>
  expectFindings(t, ["--stdio", npmServer("everything", "stdio")], {
    ...everything,
    offers: overStdio,
    warned: [...fromTypeScriptStdio, "logging.invalid-level"],
  }));

function startEverything(mode) {
  // It has no option for the address, and would listen on every interface.
  const loopback = `data:text/javascript,import { Server } from "node:net";
    const { listen } = Server.prototype;
    Server.prototype.listen = function (port, ready) { return listen.call(this, Number(port), "127.0.0.1", ready); };`;
  return (port) =>
    spawn(process.execPath, ["--import", loopback, npmBin("mcp-server-everything"), mode], { env: { PORT: String(port) }, stdio: "ignore" });
}

test("server-everything over HTTP", async (t) => {
  await expectFindings(t, await serve(t, startEverything("streamableHttp")), {
    ...everything,
    offers: overHTTP,
    failed: ["http.origin", "session.ended"],
    warned: [...fromTypeScriptSDK, "logging.invalid-level"],
  });
});

test("server-everything over HTTP+SSE", async (t) => {
  const report = await expectFindings(t, await serve(t, startEverything("sse"), "/sse"), {
    ...everything,
    offers: overStdio,
    failed: ["sse.origin"],
    warned: [...fromTypeScriptStdio, "logging.invalid-level", "sse.deprecated"],
  });
  const { curl } = report.exchanges.find((x) => x.endpoint === "prompts/list");
  const repeated = await run("bash", ["-c", curl]);
  assert.match(repeated.stdout, /^data: .*"simple-prompt"/m, curl);
});

test("server-memory", async (t) => {
  const store = path.join(await tempDir(t), "memory.jsonl");
  await expectFindings(t, ["--stdio", `MEMORY_FILE_PATH=${quote(store)} ${npmServer("memory")}`], {
    tools: { read_graph: {}, search_nodes: { query: "a" } },
    offers: overStdio,
    warned: fromTypeScriptStdio,
    passed: structured,
  });
});

test("server-filesystem", async (t) => {
  const dir = await tempDir(t);
  await writeFile(path.join(dir, "a.txt"), "hello");
  await expectFindings(t, ["--stdio", npmServer("filesystem", dir)], {
    tools: { read_text_file: { path: path.join(dir, "a.txt") } },
    offers: overStdio,
    warned: [...fromTypeScriptStdio, "tools.structured-text"],
    passed: structured,
  });
});

test("server-sequential-thinking", (t) =>
  expectFindings(t, ["--stdio", npmServer("sequential-thinking")], {
    tools: { sequentialthinking: { thought: "a", nextThoughtNeeded: false, thoughtNumber: 1, totalThoughts: 1 } },
    offers: overStdio,
    warned: fromTypeScriptStdio,
    passed: structured,
  }));

test("go-sdk's everything-server", async (t) => {
  const server = await build(t, root, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server");
  const tools = { test_audio_content: {}, test_multiple_content_types: {}, test_tool_with_logging: {}, test_tool_with_progress: {} };
  const common = { tools, passed: ["tools.call", "tools.progress", "resources.read", "prompts.get", "completion.result"] };
  const prompts = ["prompts.available"];
  const listen = (t, ...args) => serve(t, (port) => spawn(server, ["-http", `127.0.0.1:${port}`, ...args], { stdio: "ignore" }));

  await t.test("over stdio", (t) =>
    expectFindings(t, ["--stdio", quote(server)], {
      ...common,
      offers: ["2026-07-28", ...overStdio],
      failed: ["messages.input-required"],
      warned: [...prompts, "logging.invalid-level", "logging.invalid-request-level"],
    }),
  );
  await t.test("over HTTP, stateless", async (t) =>
    expectFindings(t, await listen(t), {
      ...common,
      offers: ["2026-07-28", ...overHTTP],
      failed: ["messages.input-required", "messages.unknown-method", "http.origin"],
      warned: [...prompts, "logging.invalid-request-level"],
    }),
  );
  await t.test("over HTTP, with sessions", async (t) =>
    expectFindings(t, await listen(t, "-stateless=false"), {
      ...common,
      offers: overHTTP,
      failed: ["messages.unknown-method", "http.origin"],
      warned: [...prompts, "logging.invalid-level"],
    }),
  );
});

const servers = path.join(import.meta.dirname, "servers");

/** Checks one of the programs in servers/ over each transport. `warned` holds the warnings that they all get. */
async function expectOverEach(t, [program, ...args], warned, byTransport) {
  const passed = [...structured, "resources.read", "prompts.get"];
  for (const [transport, expected] of Object.entries(byTransport)) {
    await t.test(`over ${transport}`, async (t) => {
      const launch = (port) => spawn(program, [...args, transport, String(port)], { stdio: "ignore" });
      const target =
        transport === "stdio"
          ? ["--stdio", [program, ...args, transport].map(quote).join(" ")]
          : await serve(t, launch, transport === "sse" ? "/sse" : "/mcp");
      await expectFindings(t, target, { tools: { quote: { kg: 2 } }, passed, ...expected, warned: [...warned, ...(expected.warned ?? [])] });
    });
  }
}

test("the Python SDK", async (t) => {
  assert.ok(process.env.PYTHON, "set PYTHON to an interpreter that has the mcp package");
  const wrongCodes = ["messages.unknown-method-code", "resources.not-found-code", "prompts.unknown", "prompts.missing-argument"];
  const warned = [...wrongCodes, "messages.batch-superseded", "tools.unknown", "pagination.invalid-cursor"];
  await expectOverEach(t, [process.env.PYTHON, path.join(servers, "python_sdk.py")], warned, {
    stdio: { offers: overStdio, failed: ["logging.messages"] },
    "streamable-http": { offers: overHTTP },
    sse: { offers: overStdio, failed: ["logging.messages"], warned: ["sse.deprecated"] },
  });
});

test("mcp-go", async (t) => {
  const server = await build(t, path.join(servers, "mcp-go"), ".");
  await expectOverEach(t, [server], ["messages.batch-superseded", "prompts.missing-argument"], {
    stdio: { offers: ["2026-07-28", ...overStdio] },
    "streamable-http": { offers: ["2026-07-28", ...overHTTP], failed: ["http.origin", "session.ended"] },
    sse: { offers: overStdio, failed: ["sse.origin"], warned: ["sse.deprecated"] },
  });
});

// What the end-to-end tests share. Each helper that takes `t`, a node:test context, cleans up when that test ends.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

if (!process.env.MCPCONFORM) throw new Error("set MCPCONFORM to the path of a built mcpconform");

/** The binary under test. */
export const binary = path.resolve(process.env.MCPCONFORM);

/** The root of the checkout. */
export const root = path.resolve(import.meta.dirname, "../..");

/** The path of a program that package.json installs, such as "vite". */
export const npmBin = (name) => path.join(import.meta.dirname, "node_modules/.bin", name);

/** TypeScript 7. The package named "typescript" is version 5, whose API openapi-typescript needs. */
export const tsc = path.join(import.meta.dirname, "node_modules/typescript-7/bin/tsc");

// Without this, a test of a failing check would annotate the workflow that runs it.
const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GITHUB_")));

/** Runs a program to its end and gives `{ code, stdout, stderr }`. A failing exit code is not an error. */
export async function run(program, args, { env, input, timeout = 120_000, ...options } = {}) {
  const child = spawn(program, args, { env: { ...inherited, ...env }, timeout, ...options });
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code, stdout, stderr };
}

/** Runs `mcpconform ARGS`, as `run` does. */
export const cli = (args, options) => run(binary, args, options);

/** Starts `mcpconform mock ARGS` on a free port and gives `{ url, stop, log }`; `log()` is its stderr so far. */
export async function startMock(t, args = [], { env, ...options } = {}) {
  const child = spawn(binary, ["mock", "--listen", "127.0.0.1:0", ...args], { env: { ...inherited, ...env }, ...options });
  const closed = once(child, "close");
  const stop = async () => {
    child.kill();
    await closed;
  };
  t.after(stop);

  let log = "";
  child.stderr.setEncoding("utf8").on("data", (chunk) => (log += chunk));
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), closed.then(() => [""])]);
  const url = line.match(/https?:\/\/\S+/)?.[0];
  if (!url) throw new Error(`the mock printed no URL: ${line}${log}`);
  return { url: url.replace(/\/$/, ""), stop, log: () => log };
}

/** Makes an empty folder. */
export async function tempDir(t) {
  const dir = await mkdtemp(path.join(tmpdir(), "mcpconform-"));
  t.after(() => rm(dir, { recursive: true, force: true }));
  return dir;
}

/** The browser named by $CHROMIUM, or else the first one on PATH. */
export function chromiumPath() {
  const onPath = ["chromium", "google-chrome"].flatMap((name) =>
    process.env.PATH.split(path.delimiter).map((dir) => path.join(dir, name)),
  );
  const found = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!found) throw new Error("put chromium on PATH, or set CHROMIUM to a browser's path");
  return found;
}

/** Launches headless Chromium and gives Playwright's Browser. */
export async function launchBrowser(t) {
  const { chromium } = await import("playwright-core");
  const browser = await chromium.launch({ executablePath: chromiumPath(), args: ["--disable-gpu", "--disable-quic"] });
  t.after(() => browser.close());
  return browser;
}

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { binary, root, run, startMock, tempDir } from "./support.mjs";

const action = path.join(root, ".github/actions/check");

/** Runs the action's script as a runner does, in the folder cwd. */
async function runAction(cwd, inputs) {
  const env = {
    GITHUB_ACTIONS: "true",
    GITHUB_ACTION_PATH: action,
    GITHUB_OUTPUT: path.join(cwd, "output"),
    GITHUB_STEP_SUMMARY: path.join(cwd, "summary"),
    RUNNER_TEMP: cwd,
  };
  for (const [name, value] of Object.entries({ binary, ...inputs })) env[`INPUT_${name.toUpperCase()}`] = value;
  const result = await run("bash", [path.join(action, "check.sh")], { cwd, env, timeout: 600_000 });
  const lines = (await readFile(env.GITHUB_OUTPUT, "utf8")).trim().split("\n");
  return { ...result, outputs: Object.fromEntries(lines.map((line) => line.split("="))) };
}

test("every input reaches the script, and only through its environment", async () => {
  const definition = await readFile(path.join(action, "action.yml"), "utf8");
  const script = await readFile(path.join(action, "check.sh"), "utf8");
  assert.doesNotMatch(definition, /run:.*(\$\{\{|\|$)/m);
  const inputs = definition.match(/^inputs:\n(.*?)^outputs:/ms)[1].match(/(?<=^  )[a-z]+(?=:)/gm);
  assert.ok(inputs.includes("url"));
  assert.doesNotMatch(definition, /^  strict:\n.*\n    default:/m, "a default would override the configuration file");
  for (const name of inputs) {
    assert.ok(definition.includes(`INPUT_${name.toUpperCase()}: \${{ inputs.${name} }}`), name);
    assert.ok(script.includes(`INPUT_${name.toUpperCase()}`), name);
  }
});

test("it builds mcpconform, and passes a conformant server", async (t) => {
  const cwd = await tempDir(t);
  const { url } = await startMock(t, ["--instant"]);
  const { code, stderr, outputs } = await runAction(cwd, { url, allow: "all", strict: "true", binary: "", reports: "my reports" });
  assert.equal(code, 0, stderr);
  assert.equal(outputs.verdict, "pass");
  assert.deepEqual((await readdir(outputs.reports)).sort(), ["junit.xml", "report.html", "report.json", "report.md"]);
  assert.match(await readFile(path.join(cwd, "summary"), "utf8"), /mcpconform: pass/);
});

test("a run with no allow fails the step with an annotation", async (t) => {
  const { url } = await startMock(t, ["--instant"]);
  const { code, stdout, outputs } = await runAction(await tempDir(t), { url });
  assert.deepEqual([code, outputs.verdict], [3, "incomplete"]);
  assert.match(stdout, /^::error title=The run is incomplete::/m);
});

test("arguments are data, not shell", async (t) => {
  const cwd = await tempDir(t);
  const { url } = await startMock(t, ["--instant"]);
  const args = "  --header X-Note: $(touch ran) `touch ran` *\r\n\n--only=models.*\n";
  const { code, stderr, outputs } = await runAction(cwd, { url, allow: "all", args });
  assert.deepEqual([code, outputs.verdict], [0, "partial"], stderr);
  assert.ok(!existsSync(path.join(cwd, "ran")));
});

test("a server that fails to start shows its log, and leaves no earlier verdict", async (t) => {
  const cwd = await tempDir(t);
  await mkdir(path.join(cwd, "mcpconform-reports"));
  await writeFile(path.join(cwd, "mcpconform-reports/report.json"), '{\n  "verdict": "pass",\n');
  const { url, stop } = await startMock(t);
  await stop();
  await writeFile(path.join(cwd, "serve"), 'echo "no database${INPUT_START:+, but an input}."; exit 1');
  const { code, stderr, outputs } = await runAction(cwd, { url, allow: "all", start: "sh serve" });
  assert.deepEqual([code, outputs.verdict], [2, ""]);
  assert.match(stderr, /no database\./);
});

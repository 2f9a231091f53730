// Makes a project out of the code blocks of docs/frontend.md, so that the tests run what the page says.
import assert from "node:assert/strict";
import { readFile, symlink, writeFile } from "node:fs/promises";
import path from "node:path";
import { cli, root, tempDir } from "./support.mjs";

/** Gives a folder with each block that starts with a file name, `mcp.d.ts` and `files`. `ports` replaces the page's ports. */
export async function recipeProject(t, files, ports = {}) {
  const manual = await readFile(path.join(root, "docs/frontend.md"), "utf8");
  const blocks = [...manual.matchAll(/^```[jt]s\n\/\/ (\S+)\n(.*?)^```$/gms)];
  assert.ok(blocks.length > 0);
  const recipes = blocks.map(([, name, code]) => [name, code.replace(/\b\d{4}\b/g, (port) => ports[port] ?? port)]);
  const types = (await cli(["schemas", "typescript"])).stdout;

  const dir = await tempDir(t);
  for (const [name, content] of [...recipes, ["mcp.d.ts", types], ["package.json", '{"type":"module"}'], ...Object.entries(files)]) {
    await writeFile(path.join(dir, name), content);
  }
  await symlink(path.join(import.meta.dirname, "node_modules"), path.join(dir, "node_modules"));
  return dir;
}

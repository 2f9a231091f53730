import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import http from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { cli, launchBrowser, startMock, tempDir } from "./support.mjs";

const markup = `</pre></script><img src=x onerror="document.title='ran'"><script>document.title='ran'</script>`;

/** Serves the mock, with markup in a header of every answer and in two broken bodies. */
async function startHostileServer(t) {
  const mock = new URL((await startMock(t, ["--instant", "--quiet"])).url);
  const server = http.createServer((request, response) => {
    const { method, url, headers } = request;
    const onward = http.request({ host: mock.hostname, port: mock.port, method, path: url, headers }, async (answer) => {
      response.setHeader("X-Note", markup);
      if (method === "GET" && url === "/status") {
        response.setHeader("Content-Type", "application/json");
        response.end(JSON.stringify({ ...(await json(answer)), uptime: markup }));
      } else if (method === "GET" && url === "/metrics") {
        answer.resume();
        response.setHeader("Content-Type", "text/html");
        response.end(markup);
      } else {
        answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      }
    });
    request.pipe(onward.on("error", () => response.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

test("the HTML report of a server that answers with markup", async (t) => {
  const cwd = await tempDir(t);
  const checked = await cli(["check", await startHostileServer(t), "--allow", "all", "--report", "html=r.html", "--report", "json=r.json"], { cwd });
  assert.equal(checked.code, 1, checked.stdout + checked.stderr);
  const report = JSON.parse(await readFile(path.join(cwd, "r.json"), "utf8"));
  const browser = await launchBrowser(t);
  const address = pathToFileURL(path.join(cwd, "r.html")).href;

  const onPage = (name, options, body) =>
    t.test(name, async () => {
      const page = await browser.newPage(options);
      const trouble = [];
      page.on("console", (message) => trouble.push(message.text()));
      page.on("pageerror", (error) => trouble.push(error.message));
      page.on("request", (request) => request.url().startsWith(address) || trouble.push(request.url()));
      await page.goto(address);
      await body(page);
      assert.deepEqual(trouble, []);
      await page.close();
    });
  const background = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

  await onPage("keeps the markup as text, even with no policy", { bypassCSP: true }, async (page) => {
    assert.match(await page.title(), /^Conformance report: fail/);
    assert.equal(await page.locator("script").count(), 1);
    assert.equal(await page.locator("img:not(.gallery img)").count(), 0);
    assert.ok((await page.locator("#exchanges .body").allTextContents()).includes(markup));
    assert.match(await page.locator("#problems").innerText(), /<\/pre><\/script><img/);
  });

  await onPage("holds the whole run, failures first, with no script", { javaScriptEnabled: false }, async (page) => {
    assert.equal(await page.locator("main > section").nth(1).getAttribute("id"), "problems");
    assert.equal(await page.locator(".check").count(), report.checks.length);
    assert.deepEqual(await page.locator(".exchange .command pre").allTextContents(), report.exchanges.map((e) => e.curl));
    assert.equal(await page.locator(".stream svg").count(), report.exchanges.filter((e) => e.response?.chunks).length);
    assert.ok((await page.locator(".matrix tbody tr:has(.latency svg)").count()) >= 19);
    assert.equal(await page.locator("form:visible, button:visible").count(), 0);
  });

  await onPage("shows the returned images, and links to nothing that is missing", {}, async (page) => {
    const widths = report.exchanges.flatMap((e) => e.response?.images ?? []).map((image) => image.width);
    assert.ok(widths.length > 0);
    assert.deepEqual(await page.locator(".gallery img").evaluateAll((all) => all.map((image) => image.naturalWidth)), widths);
    assert.deepEqual(await page.locator("a").evaluateAll((all) => all.map((a) => a.hash).filter((hash) => !document.getElementById(hash.slice(1)))), []);
  });

  await onPage("filters", {}, async (page) => {
    const shown = page.locator(".check:visible");
    await page.getByLabel("Result", { exact: true }).selectOption("failed");
    assert.equal(await shown.count(), report.summary.failed);
    await page.getByLabel("Filter checks").fill("no such words");
    assert.equal(await page.locator("#checks [role=status]").innerText(), `Showing 0 of ${report.checks.length}`);
    await page.locator("#checks").getByRole("button", { name: "Clear" }).click();
    assert.equal(await shown.count(), report.checks.length);

    const cell = page.getByRole("link", { name: /failed at GET \/status$/ });
    await cell.click();
    assert.equal(await shown.count(), Number(await cell.innerText()));
  });

  await onPage("leads from a failure to its exchange by keyboard, past a filter", { permissions: ["clipboard-read", "clipboard-write"] }, async (page) => {
    await page.getByLabel("Filter exchanges").fill("no such words");
    const link = page.locator("#problems .request a").first();
    const id = (await link.getAttribute("href")).replace("#exchange-", "");
    await link.press("Enter");
    await page.locator(`#exchange-${id}[open] summary:focus`).waitFor();
    while ((await page.locator(":focus").innerText()) !== "Copy") await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "Copied" }).waitFor();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), report.exchanges[id - 1].curl);
  });

  await onPage("follows the system's theme, switches, and prints light", { colorScheme: "dark" }, async (page) => {
    const dark = await background(page);
    await page.getByRole("button", { name: "Dark", pressed: true }).press("Space");
    assert.notEqual(await background(page), dark);
    await page.getByRole("button", { name: "Dark", pressed: false }).press("Space");
    assert.equal(await background(page), dark);
    await page.emulateMedia({ media: "print" });
    assert.equal(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme), "light");
    assert.equal(await page.locator("button:visible, input:visible, nav:visible").count(), 0);
  });

  await onPage("fits a phone with everything open", { viewport: { width: 360, height: 700 } }, async (page) => {
    await page.locator("details").evaluateAll((all) => all.forEach((details) => (details.open = true)));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  });
});

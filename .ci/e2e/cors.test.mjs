import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { launchBrowser, startMock } from "./support.mjs";

test("a page on another origin", async (t) => {
  const site = createServer((_, response) => response.setHeader("content-type", "text/html").end("<title>app</title>")).listen(0, "127.0.0.1");
  await once(site, "listening");
  t.after(() => site.close().closeAllConnections());
  const page = await (await launchBrowser(t)).newPage();
  await page.goto(`http://127.0.0.1:${site.address().port}/`);
  const { url } = await startMock(t, ["--instant", "--token", "secret"]);

  await t.test("streams with fetch and credentials, piece by piece", async () => {
    const { first, whole, plain } = await page.evaluate(async (url) => {
      document.cookie = "theme=dark";
      const infer = (stream, headers) =>
        fetch(`${url}/model/infer`, {
          method: "POST",
          credentials: "include",
          headers: { authorization: "Bearer secret", "content-type": "application/json", ...headers },
          body: JSON.stringify({ prompt: "Write a short story", stream }),
        });
      // The second token is over a minute away, so the first can only have come early.
      const reader = (await infer(true, { "x-mock-timing": "tokensPerSecond=0.01" })).body.pipeThrough(new TextDecoderStream()).getReader();
      const first = (await reader.read()).value;
      await reader.cancel();
      return { first, whole: await (await infer(true)).text(), plain: await (await infer(false)).json() };
    }, url);

    const events = whole.split("\n\n").map((event) => event.replace("data: ", ""));
    assert.equal(first, `data: ${events[0]}\n\n`);
    assert.deepEqual(events.splice(-2), ["[DONE]", ""]);
    assert.equal(events.map((event) => JSON.parse(event).response).join(""), plain.response);
    const { entries } = await (await fetch(`${url}/_mock/journal?method=POST`, { headers: { authorization: "Bearer secret" } })).json();
    assert.ok("cookie" in entries[0].headers);
  });

  await t.test("reads refusals and the headers that explain them", async () => {
    const get = (headers) =>
      page.evaluate(
        async ([url, headers]) => {
          const response = await fetch(`${url}/models`, { credentials: "include", headers });
          return { status: response.status, headers: Object.fromEntries(response.headers), body: await response.json() };
        },
        [url, headers],
      );
    const refused = await get({});
    assert.equal(refused.status, 401);
    assert.match(refused.headers["www-authenticate"], /^Bearer/);
    assert.ok(refused.body.error.message);
    const throttled = await get({ authorization: "Bearer secret", "x-mock-fault": "error-429" });
    assert.equal(throttled.status, 429);
    assert.match(throttled.headers["retry-after"], /^\d+$/);
  });

  await t.test("can neither read nor change the mock if its origin is not allowed", async (t) => {
    const tryFromOpaqueOrigin = async (mock) => {
      await page.goto(`http://127.0.0.1:${site.address().port}/`);
      await page.setContent(`<iframe sandbox="allow-scripts" src="/"></iframe>`);
      const read = await page.frames()[1].evaluate(async (url) => {
        await fetch(`${url}/model/deactivate`, { method: "POST", mode: "no-cors" }).catch(() => {});
        return fetch(`${url}/models`).then(({ ok }) => ok, () => false);
      }, mock.url);
      return { read, changed: (await (await fetch(`${mock.url}/status`)).json()).activeModel === null };
    };
    assert.deepEqual(await tryFromOpaqueOrigin(await startMock(t)), { read: false, changed: false });
    assert.deepEqual(await tryFromOpaqueOrigin(await startMock(t, ["--cors-origin", "null"])), { read: true, changed: true });
  });
});

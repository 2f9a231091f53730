import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { expect as hasty } from "@playwright/test";
import { launchBrowser, run, startMock, tempDir } from "./support.mjs";

const expect = hasty.configure({ timeout: 20_000 });
const MARKUP = `<img src=x onerror="document.title='run'"><b>'$(echo x)'</b>`;

/** Opens the playground under `base`. The test fails on a script error, a breach of the policy, or a request to elsewhere. */
async function open(t, browser, base) {
  const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
  const page = await context.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => /Content Security Policy|Trusted/.test(message.text()) && problems.push(message.text()));
  page.on("request", (request) => /^http/.test(request.url()) && !request.url().startsWith(`${base}/`) && problems.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(`${base}/_mock`);

  const role = (kind, name) => page.getByRole(kind, { name, exact: true });
  const ui = {
    page,
    role,
    go: (name) => role("link", name).click(),
    click: (name) => role("button", name).click(),
    main: page.getByRole("main"),
    journal: page.getByRole("complementary"),
    output: page.locator(".output:visible"),
    lastAnswer: page.locator(".answer").last(),
    async say(text) {
      await expect(role("combobox", "Model")).not.toHaveValue("");
      await role("textbox", "Message").fill(text);
      await page.keyboard.press("Enter");
    },
    async copy(scope, what) {
      await page.evaluate(() => navigator.clipboard.writeText(""));
      await scope.getByRole("button", { name: `Copy as ${what}` }).click();
      const read = () => page.evaluate(() => navigator.clipboard.readText());
      await expect.poll(read).not.toBe("");
      return read();
    },
  };
  return ui;
}

const json = async (url, method = "GET", body) => (await fetch(url, { method, body: body && JSON.stringify(body) })).json();
const AsyncFunction = (async () => {}).constructor;

test("the playground", async (t) => {
  const browser = await launchBrowser(t);
  const mock = await startMock(t, ["--instant", "--base-path", "/api/v1"]);
  let sessions = 0;
  /** A test in a session of its own, which also shows that every URL of the page is relative. */
  const inSession = (name, body) =>
    t.test(name, async (t) => {
      const base = `${mock.url}/_mock/s/test-${++sessions}`;
      await body(await open(t, browser, base), base, t);
    });

  await inSession("streams the answer that the API gives unstreamed", async (ui, base) => {
    const request = { prompt: "Write a short story", temperature: 0.7, max_tokens: 200 };
    const { response, usage } = await json(`${base}/model/gpt-4/infer`, "POST", request);
    await ui.say(request.prompt);
    await expect(ui.lastAnswer).toContainText(`${usage.completionTokens} tokens`);
    assert.equal(await ui.lastAnswer.locator(".text").textContent(), response);
    await expect(ui.journal.getByText("POST /model/gpt-4/infer")).toHaveCount(2);
  });

  await inSession("shows text as it arrives, and Stop ends the request", async (ui, base) => {
    await ui.go("Settings");
    await ui.role("spinbutton", "Tokens per second").fill("0.01");
    await ui.click("Apply");
    await expect(ui.main).toContainText("Applied.");
    await ui.go("Chat");
    await ui.say("Write a short story");
    await expect(ui.lastAnswer.locator(".text")).not.toBeEmpty();
    await expect(ui.journal).toContainText("open");
    await ui.click("Stop");
    await expect(ui.lastAnswer).toContainText("stopped");
    await expect.poll(async () => (await json(`${base}/_mock/journal`)).entries[0].done).toBe(true);
  });

  await inSession("reads every legal kind of stream", async (ui, base) => {
    const { faults } = await json(`${base}/_mock/faults`);
    const legal = faults.filter(({ name, legality, protocol }) => name.startsWith("stream-") && legality === "legal" && protocol === "control");
    assert.ok(legal.length > 5);
    for (const [i, { name }] of legal.entries()) {
      await json(`${base}/_mock/reset`, "POST", { faults: [{ name }], answers: [{ match: { model: "gpt-4" }, text: "naïve 日本" }] });
      await ui.say(name);
      await expect(ui.page.locator(".answer .hint"), name).toHaveCount(i + 1);
      await expect(ui.lastAnswer.getByRole("alert"), name).toHaveCount(0);
      await expect(ui.lastAnswer.locator(".text"), name).toHaveText(/^[^\uFFFD]+$/);
    }
  });

  await inSession("switches faults on, and shows what they do", async (ui) => {
    for (const [name, message] of [
      ["error-429", "429"],
      ["proxy-html-502", "502 <"],
      ["stream-error-midway", ":"],
      ["stream-drop", "dropped"],
    ]) {
      await ui.go("Faults");
      await ui.role("combobox", "Switch on for").selectOption("Next request");
      await ui.role("searchbox", "Search").fill(name);
      await ui.role("switch", name).check();
      await expect(ui.role("link", "1 fault on")).toBeVisible();
      await ui.go("Chat");
      await ui.say(`Write a story about ${name}`);
      await expect(ui.lastAnswer.getByRole("alert")).toContainText(message);
      await expect(ui.role("link", "1 fault on")).toBeHidden();
    }
  });

  await inSession("makes images and transcripts", async (ui) => {
    await ui.go("Images");
    await ui.role("combobox", "Size").selectOption("256 × 256");
    await ui.role("spinbutton", "Samples").fill("3");
    await ui.click("Generate");
    await expect(ui.output.getByText("256 × 256")).toHaveCount(3);

    await ui.go("Speech");
    await ui.click("Use a sample");
    await ui.role("combobox", "Format").selectOption("srt");
    await ui.click("Transcribe");
    await expect(ui.output).toContainText("--> 00:00:08,000");
    await ui.page.locator("[type=file]").setInputFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("not audio at all") });
    await ui.click("Transcribe");
    await expect(ui.output.getByRole("alert")).toContainText("400");
  });

  await inSession("runs tools, reads resources, and switches models and modules", async (ui, base) => {
    await ui.go("Tools");
    await ui.click("Run");
    await expect(ui.output).toContainText('"result": 4');
    await ui.go("Resources");
    await ui.click("Open weather://san-francisco");
    await expect(ui.output).toContainText("sunny");

    await ui.go("Models");
    await ui.role("switch", "claude-3-opus is active").check();
    await expect(ui.role("switch", "gpt-4 is active")).not.toBeChecked();
    assert.equal((await json(`${base}/status`)).activeModel, "claude-3-opus");
    await ui.role("switch", "weather is enabled").uncheck();
    await ui.go("Resources");
    await expect(ui.main).toContainText("No resource is on offer.");

    await ui.go("Settings");
    await ui.click("Reset");
    await expect(ui.journal.locator(".entry")).toHaveCount(0);
    await ui.go("Models");
    await expect(ui.role("switch", "weather is enabled")).toBeChecked();
  });

  await inSession("puts back a switch that the mock refused", async (ui, base) => {
    await json(`${base}/_mock/settings`, "PATCH", { faults: [{ name: "error-503" }] });
    await ui.go("Models");
    await ui.role("switch", "weather is enabled").click();
    await expect(ui.main.getByRole("alert")).toContainText("503");
    await expect(ui.role("switch", "weather is enabled")).toBeChecked();
  });

  await inSession("copies requests as curl and fetch that run", async (ui, base, t) => {
    await ui.role("switch", "Stream").uncheck();
    await ui.say(MARKUP);
    await expect(ui.lastAnswer).toContainText("tokens");
    const shown = await ui.lastAnswer.locator(".text").textContent();
    await ui.journal.getByText("POST /model/gpt-4/infer").click();
    for (const scope of [ui.journal, ui.main]) {
      const curl = await run("sh", ["-c", await ui.copy(scope, "curl")]);
      assert.equal(JSON.parse(curl.stdout).response, shown);
      const answer = await new AsyncFunction(`${await ui.copy(scope, "fetch")}; return response.json();`)();
      assert.equal(answer.response, shown);
    }

    const cwd = await tempDir(t);
    const name = `it's a, b; "c".wav`;
    await ui.go("Speech");
    await ui.click("Use a sample");
    const bytes = await ui.page.locator("[type=file]").evaluate(async (input) => [...new Uint8Array(await input.files[0].arrayBuffer())]);
    await writeFile(path.join(cwd, name), Buffer.from(bytes));
    await ui.page.locator("[type=file]").setInputFiles(path.join(cwd, name));
    const upload = await run("sh", ["-c", await ui.copy(ui.main, "curl")], { cwd });
    assert.equal(JSON.parse(upload.stdout).modelId, "whisper-1");
    assert.equal((await json(`${base}/_mock/journal?limit=1`)).entries[0].form.response_format, "json");
  });

  await inSession("works by keyboard, and fits a narrow window", async (ui) => {
    await ui.page.setViewportSize({ width: 360, height: 640 });
    await ui.role("link", "Chat").focus();
    for (const name of ["Chat", "Images", "Speech", "Tools", "Resources", "Models", "Faults", "Settings"]) {
      await ui.page.keyboard.press("Enter");
      await expect(ui.role("region", name)).toBeVisible();
      assert.equal(await ui.page.evaluate(() => document.documentElement.scrollWidth), 360, name);
      await ui.page.keyboard.press("Tab");
    }
    await ui.go("Models");
    await ui.role("switch", "whisper-1 is active").press("Space");
    await expect(ui.role("switch", "gpt-4 is active")).not.toBeChecked();
    await expect(ui.role("switch", "whisper-1 is active")).toBeFocused();
  });

  await t.test("keeps markup as text", async (t) => {
    const config = path.join(await tempDir(t), "mock.json");
    await writeFile(
      config,
      JSON.stringify({
        builtins: false,
        models: [{ id: MARKUP, kind: "text", description: MARKUP }],
        tools: [{ name: "markup", description: MARKUP, result: MARKUP }],
        resources: [{ uri: `page://${MARKUP}`, description: MARKUP, text: MARKUP }],
        answers: [{ match: { contains: "img" }, text: MARKUP }],
      }),
    );
    const ui = await open(t, browser, (await startMock(t, ["--instant", "--config", config])).url);
    await ui.say(MARKUP);
    await expect(ui.lastAnswer.locator(".text")).toHaveText(MARKUP);
    for (const [page, action] of [["Tools", "Run"], ["Resources", "Read"]]) {
      await ui.go(page);
      await ui.click(action);
      await expect(ui.output).toContainText("<img src=x");
    }
    await expect(ui.journal.locator(".entry")).toHaveCount(3);
    await expect(ui.page.locator("main img, main b, aside img")).toHaveCount(0);
  });

  for (const flag of ["--token", "--api-key"]) {
    await t.test(`asks for the credential of ${flag}, and never copies it`, async (t) => {
      const locked = await startMock(t, ["--instant", flag, "open-sesame"]);
      const ui = await open(t, browser, locked.url);
      const credential = ui.page.getByLabel("This mock needs a token");
      await credential.fill("wrong");
      await ui.click("Connect");
      await expect(ui.main.getByRole("alert")).toContainText("refused");
      await credential.fill("open-sesame");
      await ui.click("Connect");
      await ui.say("Hello");
      await expect(ui.lastAnswer).toContainText("finish: stop");

      const curl = await ui.copy(ui.main, "curl");
      assert.doesNotMatch(curl + (await ui.page.content()), /open-sesame/);
      assert.match((await run("sh", ["-c", curl], { env: { TOKEN: "open-sesame" } })).stdout, /data: \[DONE\]/);

      await locked.stop();
      await expect(ui.page.getByRole("banner")).toContainText("Offline");
    });
  }
});

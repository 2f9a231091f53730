import { control } from "./api.js";
import { box, button, el, field, form, hint, numberInput, numberOf, row, submit } from "./dom.js";
import { changes } from "./parts.js";
import { settings } from "./state.js";

export function settingsPage() {
  const unset = { placeholder: "default", step: "any" };
  const timing = {
    latencyMs: numberInput("", unset),
    firstTokenMs: numberInput("", unset),
    tokensPerSecond: numberInput("", unset),
    jitter: numberInput("", { ...unset, max: "1" }),
  };
  const seed = numberInput("");
  const clock = el("input", { className: "mono", placeholder: "2025-05-12T14:30:00Z" });
  const saved = el("p", { className: "hint", role: "status" });
  const change = changes();
  let edited = false;
  let seedEdited = false;
  seed.oninput = () => (seedEdited = true);

  settings.watch((now) => {
    if (edited) return;
    for (const [name, input] of Object.entries(timing)) input.value = String(now.timing[/** @type {keyof typeof timing} */ (name)] ?? "");
    seed.value = String(now.seed);
    clock.value = now.clock ?? "";
  });

  /** @param {string} method @param {string} path @param {unknown} body @param {string} done */
  const apply = (method, path, body, done) =>
    change.make(async () => {
      await control(method, path, body);
      edited = seedEdited = false;
      saved.textContent = done;
    });

  const editor = form(
    "card",
    () => {
      const values = Object.fromEntries(Object.entries(timing).map(([name, input]) => [name, numberOf(input)]));
      // A seed above 2^53 does not survive JavaScript, so one that was not touched is not sent back.
      const newSeed = seedEdited ? (numberOf(seed) ?? null) : undefined;
      apply("PATCH", "settings", { timing: values, seed: newSeed, clock: clock.value.trim() || null }, "Applied.");
    },
    box(
      "fields",
      field("Latency (ms)", timing.latencyMs),
      field("First token (ms)", timing.firstTokenMs),
      field("Tokens per second", timing.tokensPerSecond),
      field("Jitter (0 to 1)", timing.jitter),
    ),
    box("fields", field("Seed", seed), field("Freeze the clock at", clock)),
    box("actions", saved, submit("Apply")),
  );
  editor.oninput = () => {
    edited = true;
    saved.textContent = "";
  };

  const reset = button("Reset", () => apply("POST", "reset", undefined, "Reset."), "danger");
  return [
    editor,
    change.element,
    box("card list", row(["Start again"], "Puts back the active model, modules, settings and faults, and empties the journal.", reset)),
    hint("For a separate server with state of its own, open /_mock/s/NAME/_mock/ with any name."),
  ];
}

import { control } from "./api.js";
import { badge, box, button, code, el, fill, hint, statusBadge } from "./dom.js";
import { changes } from "./parts.js";
import { copyButtons } from "./snippets.js";
import { journal } from "./state.js";

/** @typedef {import("./state.js").Entry} Entry */

/** @param {Entry} entry */
const target = (entry) => entry.path + (entry.query ? `?${entry.query}` : "");

/** @param {Entry} entry @returns {import("./api.js").Call} */
function callOf(entry) {
  const headers = Object.entries(entry.headers).filter(([name]) => /^(content-type|accept|x-mock-.*|mcp-.*)$/.test(name));
  const call = { method: entry.method, path: target(entry), headers: Object.fromEntries(headers) };
  if (!entry.form) return { ...call, body: entry.body || undefined };
  const body = new FormData();
  for (const [name, value] of Object.entries(entry.form)) body.append(name, name === "file" ? new File([], value) : value);
  delete call.headers["content-type"];
  return { ...call, body };
}

/** @param {Entry} entry */
function summaryOf(entry) {
  return [
    entry.done ? (entry.status ? statusBadge(entry.status) : badge("none", "bad")) : badge("open"),
    el("code", { title: target(entry) }, el("b", {}, entry.method), " ", target(entry)),
    Boolean(entry.faults?.length) && badge("fault", "warn"),
    entry.done && el("span", { className: "hint" }, `${Math.round(entry.durationMs)} ms`),
  ];
}

/** @param {Entry} entry */
function detailOf(entry) {
  const whole = entry.form || !entry.bodyTruncated;
  const headers = Object.entries(entry.headers).map(([name, value]) => `${name}: ${value}`);
  return [
    hint([new Date(entry.time).toLocaleTimeString(), `${entry.responseBytes} bytes sent`, ...(entry.faults ?? [])].join(" · ")),
    entry.error && el("p", { className: "problem" }, entry.error),
    entry.body && code(entry.form ? JSON.stringify(entry.form) : entry.body),
    el("details", {}, el("summary", {}, "Request headers"), code(headers.join("\n"))),
    whole ? copyButtons(() => callOf(entry)) : hint("The journal does not keep this whole body, so it cannot be copied."),
  ];
}

/** A line of the journal. It is updated in place, so that it stays open and keeps the focus. */
function line() {
  const summary = el("summary");
  const detail = box("detail");
  const element = el("details", { className: "entry" }, summary, detail);
  let shown = "";
  /** @param {Entry} entry */
  function update(entry) {
    if (shown === JSON.stringify(entry)) return;
    shown = JSON.stringify(entry);
    fill(summary, ...summaryOf(entry));
    fill(detail, ...detailOf(entry));
  }
  return { element, update };
}

export function journalPanel() {
  const count = badge("0");
  const list = box("entries");
  const empty = box("empty", hint("Requests from this page and from your app appear here as they arrive."));
  const change = changes();
  /** @type {Map<string, ReturnType<typeof line>>} */
  let lines = new Map();

  journal.watch(({ entries, total }) => {
    count.textContent = String(total);
    empty.hidden = entries.length > 0;
    const before = lines;
    lines = new Map();
    for (const entry of entries) {
      const key = `${entry.seq} ${entry.time}`;
      const each = before.get(key) ?? line();
      if (!before.delete(key)) list.prepend(each.element);
      each.update(entry);
      lines.set(key, each);
    }
    for (const gone of before.values()) gone.element.remove();
  });

  const clear = button("Clear", () => change.make(() => control("DELETE", "journal")), "quiet");
  return [box("journal-head", el("h2", {}, "Journal"), count, clear), change.element, empty, list];
}

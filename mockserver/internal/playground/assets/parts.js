// Parts that several pages share.
import { box, el, fill, hint, problem, select, setOptions } from "./dom.js";
import { catalog, refresh } from "./state.js";

/** A choice among the models of one kind. @param {import("./state.js").Model["kind"]} kind */
export function modelSelect(kind) {
  const control = select([]);
  control.required = true;
  catalog.watch(({ models }) => setOptions(control, models.filter((model) => model.kind === kind).map((model) => model.id)));
  return control;
}

/** A place for the outcome of a request. Only the latest request gets to fill it. @param {string} placeholder */
export function output(placeholder) {
  const element = el("div", { className: "card output", ariaLive: "polite" }, box("empty", hint(placeholder)));
  let pending = new AbortController();
  /** @param {(signal: AbortSignal) => Promise<import("./dom.js").Child[]>} work */
  async function show(work) {
    pending.abort();
    const { signal } = (pending = new AbortController());
    fill(element, box("empty busy", hint("Waiting for the answer")));
    const children = await work(signal).catch((error) => [problem(error)]);
    if (!signal.aborted) fill(element, ...children);
  }
  return { element, show };
}

/** Runs changes to the mock one after another, shows why one failed, and brings the page up to date. */
export function changes() {
  const element = box("notice");
  let queue = Promise.resolve();
  /** @param {() => Promise<unknown>} change */
  function make(change) {
    queue = queue
      .then(change)
      .finally(() => refresh(true))
      .then(
        () => fill(element),
        (error) => fill(element, problem(error)),
      );
    return queue;
  }
  return { element, make };
}

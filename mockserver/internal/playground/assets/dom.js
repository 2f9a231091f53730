// Everything on the page is built here, from nodes and text. No string is ever parsed as markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

/** @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/** @param {string} className @param {Child[]} children */
export const box = (className, ...children) => el("div", { className }, ...children);

/** @param {string} text */
export const hint = (text) => el("p", { className: "hint" }, text);

/** @param {string} text @param {"" | "good" | "warn" | "bad"} [tone] */
export const badge = (text, tone = "") => el("span", { className: `badge ${tone}` }, text);

/** @param {string} text @param {() => unknown} onclick @param {string} [className] */
export const button = (text, onclick, className = "") => el("button", { type: "button", className, onclick }, text);

/** @param {string} text */
export const submit = (text) => el("button", { className: "primary" }, text);

/** @param {string} label @param {HTMLElement} control */
export const field = (label, control) => el("label", { className: "field" }, el("span", {}, label), control);

/**
 * @param {number | ""} value
 * @param {Partial<HTMLInputElement>} [limits]
 */
export const numberInput = (value, limits = {}) => el("input", { type: "number", min: "0", ...limits, value: String(value) });

/** Gives undefined for an empty input, which leaves the member out of JSON. @param {HTMLInputElement} input */
export const numberOf = (input) => (input.value === "" ? undefined : input.valueAsNumber);

/** @param {Partial<HTMLInputElement>} properties */
export const toggle = (properties) => el("input", { type: "checkbox", role: "switch", ...properties });

/** @param {string[]} values */
export const select = (values) => el("select", {}, ...values.map((value) => new Option(value, value)));

/** Replaces a select's options, and keeps the choice if it is still there. @param {HTMLSelectElement} control @param {string[]} values */
export function setOptions(control, values) {
  const chosen = control.value;
  fill(control, ...values.map((value) => new Option(value, value, false, value === chosen)));
}

/** @param {string} className @param {() => unknown} onsubmit @param {Child[]} children */
export function form(className, onsubmit, ...children) {
  const element = el("form", { className }, ...children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    onsubmit();
  });
  return element;
}

/** @param {unknown} error */
export const problem = (error) => el("p", { className: "problem", role: "alert" }, error instanceof Error ? error.message : String(error));

const MOST_SHOWN = 20_000;

/** Shows a body, indented if it is JSON. @param {string} text */
export function code(text) {
  try {
    text = JSON.stringify(JSON.parse(text), null, 2);
  } catch {
    // Any other text is shown as it came.
  }
  return el("pre", { tabIndex: 0 }, text.length > MOST_SHOWN ? `${text.slice(0, MOST_SHOWN)}…` : text);
}

/** @param {number} status */
export const statusBadge = (status) => badge(String(status), status < 400 ? "good" : status < 500 ? "warn" : "bad");

/** Fills a container again, and gives the focus back to the control with the same name. @param {Element} element @param {Child[]} children */
export function refill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement?.getAttribute("name");
  fill(element, ...children);
  if (focused) /** @type {HTMLElement | null} */ (element.querySelector(`[name="${CSS.escape(focused)}"]`))?.focus();
}

/** A titled line of a list, with its control at the end. @param {Child[]} title @param {string | undefined} description @param {Child} control */
export const row = (title, description, control) =>
  box("row", box("row-text", box("row-title", ...title), description && hint(description)), control);

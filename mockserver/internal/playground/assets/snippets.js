// "Copy as curl" and "Copy as fetch". A credential is never copied: the code reads it from TOKEN.
import { baseURL, credentials, headersOf, token } from "./api.js";
import { box, button, code, el } from "./dom.js";

/** @typedef {import("./api.js").Call} Call */

/** @param {string} text */
const shellQuote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** @param {Call} call */
function asCurl(call) {
  const method = call.method === "HEAD" ? "--head" : `-X ${/^[A-Z]+$/.test(call.method) ? call.method : shellQuote(call.method)}`;
  const lines = [`curl -N -g ${method} ${shellQuote(baseURL + call.path)}`];
  for (const [name, value] of Object.entries(headersOf(call))) lines.push(`-H ${shellQuote(`${name}: ${value}`)}`);
  for (const [name, value] of Object.entries(credentials(token() && "$TOKEN"))) lines.push(`-H "${name}: ${value}"`);
  if (typeof call.body === "string") lines.push(`--data-raw ${shellQuote(call.body)}`);
  for (const [name, value] of call.body instanceof FormData ? call.body : []) {
    lines.push(
      value instanceof File
        ? `-F ${shellQuote(`${name}=@"${value.name.replace(/["\\]/g, "\\$&")}"`)}`
        : `--form-string ${shellQuote(`${name}=${value}`)}`,
    );
  }
  return lines.join(" \\\n  ");
}

/** @param {Call} call */
function asFetch(call) {
  const quote = JSON.stringify;
  const headers = [
    ...Object.entries(headersOf(call)).map(([name, value]) => `${quote(name)}: ${quote(value)}`),
    ...Object.entries(credentials(token() && "${TOKEN}")).map(([name, value]) => `${quote(name)}: \`${value}\``),
  ];
  const lines = [];
  if (call.body instanceof FormData) {
    lines.push("const form = new FormData();");
    for (const [name, value] of call.body) {
      lines.push(`form.append(${quote(name)}, ${value instanceof File ? "file" : quote(value)});`);
    }
  }
  lines.push(`const response = await fetch(${quote(baseURL + call.path)}, {`, `  method: ${quote(call.method)},`);
  if (headers.length > 0) lines.push(`  headers: { ${headers.join(", ")} },`);
  if (call.body !== undefined) lines.push(`  body: ${call.body instanceof FormData ? "form" : quote(call.body)},`);
  return [...lines, "});"].join("\n");
}

/** Browsers allow the clipboard only on loopback and over HTTPS. Elsewhere, the text is shown to be copied by hand. @param {string} text */
function showInDialog(text) {
  const dialog = el("dialog", { ariaLabel: "Code to copy" }, code(text));
  dialog.append(button("Close", () => dialog.close()));
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}

/** @param {() => Call} currentCall */
export function copyButtons(currentCall) {
  /** @param {string} label @param {(call: Call) => string} render */
  function copyButton(label, render) {
    const element = button(label, copy, "quiet");
    async function copy() {
      const text = render(currentCall());
      try {
        await navigator.clipboard.writeText(text);
        element.textContent = "Copied";
        setTimeout(() => (element.textContent = label), 1200);
      } catch {
        showInDialog(text);
      }
    }
    return element;
  }
  return box("copy", copyButton("Copy as curl", asCurl), copyButton("Copy as fetch", asFetch));
}

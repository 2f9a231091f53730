// Adds filters, copying and a theme switch to a page that is whole without them.

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 */
const all = (parent, selector, type) => /** @type {T[]} */ ([...parent.querySelectorAll(selector)].filter((found) => found instanceof type));

/**
 * Wires up the filter form of one section, and returns a function that sets it.
 * @param {HTMLElement} section
 */
function filterable(section) {
  const [form] = all(section, "form", HTMLFormElement);
  const [words] = all(form, "input", HTMLInputElement);
  const [outcome, endpoint] = all(form, "select", HTMLSelectElement);
  const [status] = all(form, "[role=status]", HTMLElement);
  const rows = all(section, ".row", HTMLDetailsElement);
  /** @type {string[]} */
  const texts = [];

  function apply() {
    const wanted = words.value.toLowerCase().split(/\s+/).filter(Boolean);
    rows.forEach((row, i) => {
      row.hidden = !(
        (!outcome.value || row.dataset.outcome === outcome.value) &&
        (!endpoint.value || row.dataset.endpoints?.split("\n").includes(endpoint.value)) &&
        wanted.every((word) => (texts[i] ??= (row.textContent ?? "").toLowerCase()).includes(word))
      );
    });
    const shown = rows.filter((row) => !row.hidden).length;
    status.textContent = shown < rows.length ? `Showing ${shown} of ${rows.length}` : "";
  }

  function show(onlyOutcome = "", onlyEndpoint = "") {
    [words.value, outcome.value, endpoint.value] = ["", onlyOutcome, onlyEndpoint];
    apply();
  }

  form.addEventListener("input", apply);
  form.addEventListener("reset", () => show());
  form.addEventListener("submit", (event) => event.preventDefault());
  return show;
}

const filters = new Map(all(document, "#checks, #exchanges", HTMLElement).map((section) => [section.id, filterable(section)]));

/**
 * Opens the check or exchange that a link leads to, even if a filter hides it.
 * @param {string} hash
 */
function reveal(hash) {
  const row = document.getElementById(hash.slice(1));
  if (!(row instanceof HTMLDetailsElement)) return;
  if (row.hidden) filters.get(row.closest("section")?.id ?? "")?.();
  row.open = true;
  row.scrollIntoView();
  row.querySelector("summary")?.focus();
}

/** @param {HTMLElement} button */
async function copy(button) {
  const command = button.previousElementSibling;
  if (!command) return;
  try {
    await navigator.clipboard.writeText(command.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard.
    getSelection()?.selectAllChildren(command);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

document.addEventListener("click", ({ target }) => {
  const control = target instanceof Element ? target.closest("a, .command button") : null;
  if (control instanceof HTMLButtonElement) {
    copy(control);
  } else if (control instanceof HTMLAnchorElement) {
    const { show, at } = control.dataset;
    if (show || at) filters.get(control.hash.slice(1))?.(show, at);
    reveal(control.hash);
  }
});
addEventListener("hashchange", () => reveal(location.hash));

const [theme] = all(document, "#theme", HTMLButtonElement);
theme.ariaPressed = String(matchMedia("(prefers-color-scheme: dark)").matches);
theme.addEventListener("click", () => {
  const dark = theme.ariaPressed !== "true";
  theme.ariaPressed = String(dark);
  document.documentElement.dataset.theme = dark ? "dark" : "light";
});

for (const control of all(document, "[data-scripted]", HTMLElement)) control.hidden = false;
reveal(location.hash);

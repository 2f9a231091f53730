import { control } from "./api.js";
import { badge, box, button, el, field, hint, refill, row, select, toggle } from "./dom.js";
import { changes } from "./parts.js";
import { faults, settings } from "./state.js";

/** @typedef {import("./state.js").FaultRule} FaultRule */

/** @type {Record<string, Omit<FaultRule, "name">>} */
const FREQUENCIES = { Always: {}, "Next request": { times: 1 }, "Next 3 requests": { times: 3 }, "10% of requests": { rate: 0.1 }, "50% of requests": { rate: 0.5 } };

const LEGALITY = /** @type {const} */ ({
  legal: ["legal", "good"],
  "breaks-should": ["breaks a should", "warn"],
  "breaks-must": ["breaks a must", "bad"],
});

/** @param {FaultRule} rule */
const describeRule = ({ times, rate, endpoint }) =>
  [times && `${times} left`, rate && `${Math.round(rate * 100)}%`, endpoint].filter(Boolean).join(" · ") || "always";

export function faultsPage() {
  /** @type {import("./state.js").Fault[]} */
  let all = [];
  /** @type {FaultRule[]} */
  let rules = [];
  const search = el("input", { type: "search", placeholder: "stream, 429, proxy…", oninput: render });
  const filter = Object.assign(select(["All", "Switched on", "Legal", "Illegal"]), { onchange: render });
  const frequency = select(Object.keys(FREQUENCIES));
  const groups = box("stack");
  const change = changes();

  /** Edits the mock's current rules, not the page's copy: a test may be changing them too. @param {(rules: FaultRule[]) => FaultRule[]} edit */
  const editRules = (edit) =>
    change.make(async () => control("PATCH", "settings", { faults: edit(JSON.parse(await control("GET", "settings")).faults) }));

  /** @param {import("./state.js").Fault} fault */
  function faultRow({ name, description, legality, protocol }) {
    const rule = rules.find((each) => each.name === name);
    const on = toggle({ name, ariaLabel: name, checked: Boolean(rule) });
    on.onchange = () => {
      const added = on.checked ? [{ name, ...FREQUENCIES[frequency.value] }] : [];
      editRules((now) => [...now.filter((each) => each.name !== name), ...added]);
    };
    const [words, tone] = LEGALITY[legality];
    return row([el("code", {}, name), badge(words, tone), protocol === "context" && badge("JSON-RPC"), rule && badge(describeRule(rule))], description, on);
  }

  /** @param {import("./state.js").Fault} fault */
  function isShown({ name, description, theme, legality }) {
    const text = `${name} ${description} ${theme}`.toLowerCase();
    const kinds = ["All", legality === "legal" ? "Legal" : "Illegal", rules.some((rule) => rule.name === name) && "Switched on"];
    return kinds.includes(filter.value) && search.value.toLowerCase().split(/\s+/).every((word) => text.includes(word));
  }

  function render() {
    const shown = all.filter(isShown);
    const sections = [...new Set(shown.map((fault) => fault.theme))].flatMap((theme) => [
      el("h3", {}, theme),
      box("card list", ...shown.filter((fault) => fault.theme === theme).map(faultRow)),
    ]);
    refill(groups, ...sections, shown.length === 0 && box("card empty", hint("No fault matches.")));
  }

  faults.watch((now) => ((all = now.faults), render()));
  settings.watch((now) => ((rules = now.faults), render()));

  const allOff = button("Switch all off", () => editRules(() => []));
  return [box("card fields", field("Search", search), field("Show", filter), field("Switch on for", frequency), allOff), change.element, groups];
}

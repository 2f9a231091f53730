import { box, code, el, field, fill, form, hint, select, setOptions, submit } from "./dom.js";
import { output } from "./parts.js";
import { rawReply } from "./reply.js";
import { copyButtons } from "./snippets.js";
import { catalog } from "./state.js";

/** A value to start from, of the shape that a schema asks for. @param {import("./state.js").Schema} schema @returns {unknown} */
function exampleOf(schema) {
  const given = schema.examples?.[0] ?? schema.default ?? schema.enum?.[0];
  if (given !== undefined) return given;
  if (schema.properties) return Object.fromEntries(Object.entries(schema.properties).map(([name, part]) => [name, exampleOf(part)]));
  return { string: "", number: 0, integer: 0, boolean: false, array: [], object: {} }[schema.type ?? ""] ?? null;
}

export function toolsPage() {
  /** @type {import("./state.js").Tool[]} */
  let tools = [];
  const name = Object.assign(select([]), { required: true });
  const about = box("about");
  const input = el("textarea", { className: "mono", rows: 5, spellcheck: false });
  const result = output("The input is sent as you type it, so you can also see how bad input is refused.");
  let shown = "";

  function describe() {
    const tool = tools.find((each) => each.name === name.value);
    if (JSON.stringify(tool) === shown) return;
    shown = JSON.stringify(tool);
    input.value = tool ? JSON.stringify(exampleOf(tool.inputSchema), null, 2) : "";
    fill(
      about,
      hint(tool?.description ?? "No tool is on offer."),
      tool && el("details", {}, el("summary", {}, "Input schema"), code(JSON.stringify(tool.inputSchema))),
    );
  }
  name.onchange = describe;
  catalog.watch((now) => {
    tools = now.tools;
    setOptions(name, tools.map((tool) => tool.name));
    describe();
  });

  const call = () => ({ method: "POST", path: `/tools/${encodeURIComponent(name.value)}`, body: input.value });
  return [
    form(
      "card",
      () => result.show((signal) => rawReply(call(), signal)),
      field("Tool", name),
      about,
      field("Input", input),
      box("actions", copyButtons(call), submit("Run")),
    ),
    result.element,
  ];
}

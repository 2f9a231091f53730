import { box, button, el, field, form, hint, refill, row, submit } from "./dom.js";
import { output } from "./parts.js";
import { rawReply } from "./reply.js";
import { copyButtons } from "./snippets.js";
import { catalog } from "./state.js";

export function resourcesPage() {
  const uri = el("input", { className: "mono", required: true, spellcheck: false });
  const list = box("card list scrolls");
  const result = output("Choose a resource, or type any URI.");

  const call = () => ({ method: "GET", path: `/resources/${encodeURIComponent(uri.value)}` });
  const read = () => result.show((signal) => rawReply(call(), signal));

  catalog.watch(({ resources }) => {
    uri.value ||= resources[0]?.uri ?? "";
    const rows = resources.map((resource) => {
      const open = button("Open", () => ((uri.value = resource.uri), read()));
      Object.assign(open, { name: resource.uri, ariaLabel: `Open ${resource.uri}` });
      return row([el("code", {}, resource.uri)], resource.description, open);
    });
    refill(list, ...rows, rows.length === 0 && box("empty", hint("No resource is on offer.")));
  });

  return [list, form("card", read, field("URI", uri), box("actions", copyButtons(call), submit("Read"))), result.element];
}

import { send } from "./api.js";
import { badge, box, el, hint, refill, row, toggle } from "./dom.js";
import { changes } from "./parts.js";
import { catalog } from "./state.js";

/** Switches wait for each other, so one that a fault stalls has to give up. */
const PATIENCE_MS = 15_000;

export function modelsPage() {
  const models = box("card list");
  const modules = box("card list");
  const change = changes();

  /** A switch that posts to one path to go on, and to another to go off. @param {string} label @param {boolean} checked @param {string} on @param {string} off */
  const postingToggle = (label, checked, on, off) =>
    toggle({
      name: label,
      ariaLabel: label,
      checked,
      onchange: (event) => {
        const path = /** @type {HTMLInputElement} */ (event.target).checked ? on : off;
        change.make(() => send({ method: "POST", path }, AbortSignal.timeout(PATIENCE_MS)));
      },
    });

  catalog.watch((now) => {
    const modelRows = now.models.map(({ id, kind, name, description }) => {
      const active = id === now.activeModel;
      const control = postingToggle(`${id} is active`, active, `/model/${encodeURIComponent(id)}/activate`, "/model/deactivate");
      return row([el("code", {}, id), badge(kind), active && badge("active", "good")], description || name, control);
    });
    const moduleRows = now.modules.map(({ name, version, description, enabled }) => {
      const path = `/modules/${encodeURIComponent(name)}`;
      return row([el("code", {}, name), badge(version)], description, postingToggle(`${name} is enabled`, enabled, `${path}/enable`, `${path}/disable`));
    });
    refill(models, ...modelRows, modelRows.length === 0 && box("empty", hint("There are no models.")));
    refill(modules, ...moduleRows, moduleRows.length === 0 && box("empty", hint("There are no modules.")));
  });

  return [change.element, el("h3", {}, "Models"), models, el("h3", {}, "Modules"), modules];
}

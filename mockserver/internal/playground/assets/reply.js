import { send } from "./api.js";
import { box, code, hint, statusBadge } from "./dom.js";

/** Sends a call and shows its answer as it came. @param {import("./api.js").Call} call @param {AbortSignal} signal */
export async function rawReply(call, signal) {
  const started = performance.now();
  const response = await send(call, signal);
  const body = await response.text();
  const facts = `${response.headers.get("content-type") ?? "no content type"} · ${Math.round(performance.now() - started)} ms`;
  return [box("row-title", statusBadge(response.status), hint(facts)), code(body)];
}

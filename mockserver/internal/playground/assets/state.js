// What the page knows of the mock. It polls, so it also follows other clients and a reloaded configuration.
import { control } from "./api.js";

/**
 * @typedef {{ id: string, name: string, kind: "text" | "image" | "speech", description?: string }} Model
 * @typedef {{ type?: string, default?: unknown, examples?: unknown[], enum?: unknown[], properties?: Record<string, Schema> }} Schema
 * @typedef {{ name: string, description: string, inputSchema: Schema }} Tool
 * @typedef {{ uri: string, description: string }} Resource
 * @typedef {{ name: string, version: string, description: string, enabled: boolean }} Module
 * @typedef {{ activeModel: string | null, models: Model[], tools: Tool[], resources: Resource[], modules: Module[] }} Catalog
 * @typedef {{ name: string, times?: number, rate?: number, endpoint?: string }} FaultRule
 * @typedef {{ latencyMs?: number, firstTokenMs?: number, tokensPerSecond?: number, jitter?: number }} Timing
 * @typedef {{ seed: number, clock: string | null, timing: Timing, faults: FaultRule[] }} Settings
 * @typedef {{ name: string, description: string, protocol: string, theme: string, legality: "legal" | "breaks-should" | "breaks-must" }} Fault
 * @typedef {object} Entry
 * @property {number} seq
 * @property {string} time
 * @property {string} method
 * @property {string} path
 * @property {string} [query]
 * @property {Record<string, string>} headers
 * @property {string} [body]
 * @property {boolean} [bodyTruncated]
 * @property {Record<string, string>} [form] The fields of a multipart body, with the name of the file.
 * @property {number} [status]
 * @property {string} [error]
 * @property {string[]} [faults]
 * @property {number} durationMs
 * @property {number} responseBytes
 * @property {boolean} done
 */

/**
 * One document of the control API, and who is told when it changes.
 * @template T
 */
class Watched {
  #text = "";
  #latest = 0;
  /** @type {Array<(value: T) => void>} */
  #watchers = [];

  /** @param {string} path */
  constructor(path) {
    this.path = path;
  }

  /** @param {(value: T) => void} watcher */
  watch(watcher) {
    this.#watchers.push(watcher);
  }

  /** With `force`, watchers run even if nothing changed, which puts back a switch that the mock refused. */
  async refresh(force = false) {
    if (force) this.#text = "";
    const turn = ++this.#latest;
    const text = await control("GET", this.path);
    if (turn !== this.#latest || text === this.#text) return;
    this.#text = text;
    const value = JSON.parse(text);
    for (const watcher of this.#watchers) watcher(value);
  }
}

/** @type {Watched<Catalog>} */
export const catalog = new Watched("catalog");
/** @type {Watched<Settings>} */
export const settings = new Watched("settings");
/** @type {Watched<{ faults: Fault[] }>} */
export const faults = new Watched("faults");
/** @type {Watched<{ entries: Entry[], total: number }>} */
export const journal = new Watched("journal?limit=50");

export const refresh = (force = false) => Promise.all([catalog.refresh(force), settings.refresh(force), journal.refresh()]);

/**
 * A request to one of the standard's endpoints, as the page sends it or copies it.
 * @typedef {object} Call
 * @property {string} method
 * @property {string} path Starts with a slash, and is relative to the mock's base URL.
 * @property {string | FormData} [body] A string is JSON, unless the headers say otherwise.
 * @property {Record<string, string>} [headers]
 */

/** The page is served one folder below the API, whatever the base path or session. */
export const baseURL = new URL("..", location.href).href.replace(/\/$/, "");

const TOKEN_KEY = "mcpconform-token";

export const token = () => sessionStorage.getItem(TOKEN_KEY);

/** @param {string} value */
export const setToken = (value) => sessionStorage.setItem(TOKEN_KEY, value);

/** The page cannot know which kind of credential the mock takes, so it sends both. @param {string | null} secret @returns {Record<string, string>} */
export const credentials = (secret) => (secret ? { authorization: `Bearer ${secret}`, "x-api-key": secret } : {});

/** @param {Call} call @returns {Record<string, string>} */
export const headersOf = (call) => ({ ...(typeof call.body === "string" && { "content-type": "application/json" }), ...call.headers });

/** A response with a status of 400 or more. */
export class Refusal extends Error {
  /** @param {number} status @param {string} body */
  constructor(status, body) {
    super(`${status} ${describeError(body)}`);
    this.status = status;
  }
}

/** Words the standard's error envelope, or whatever a fault sent in its place. @param {string} body */
export function describeError(body) {
  try {
    const { code, message } = JSON.parse(body).error;
    if (typeof message === "string") return `${code}: ${message}`;
  } catch {
    // Not the envelope.
  }
  return body.slice(0, 300);
}

/** Sends a call, and throws a Refusal unless it succeeds. @param {Call} call @param {AbortSignal} [signal] */
export async function send(call, signal) {
  const headers = { ...headersOf(call), ...credentials(token()) };
  const response = await fetch(baseURL + call.path, { method: call.method, body: call.body, headers, signal, cache: "no-store" }).catch(
    (error) => {
      throw signal?.aborted ? error : new Error("No answer: the connection failed or was dropped.");
    },
  );
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

/** Calls the control API, which is never journalled or faulted. @param {string} method @param {string} path @param {unknown} [body] */
export async function control(method, path, body) {
  const response = await send({ method, path: `/_mock/${path}`, body: body === undefined ? undefined : JSON.stringify(body) });
  return response.text();
}

/** @param {string} model */
export const inferPath = (model) => `/model/${encodeURIComponent(model)}/infer`;

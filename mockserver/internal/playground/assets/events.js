/**
 * Reads Server-Sent Events as the WHATWG standard says. EventSource cannot be used, as it only sends GET.
 * @param {Response} response
 * @returns {AsyncGenerator<{ type: string, data: string }>}
 */
export async function* readEvents(response) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  /** @type {string[]} */
  let data = [];
  let type = "";
  let unfinished = "";
  let afterCR = false;
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      // A CRLF may be split between two chunks.
      const text = afterCR ? chunk.value.replace(/^\n/, "") : chunk.value;
      afterCR = chunk.value.endsWith("\r");
      const lines = (unfinished + text).split(/\r\n|\r|\n/);
      unfinished = lines.pop() ?? "";
      for (const line of lines) {
        const [, name, value] = /^([^:]*):? ?(.*)$/s.exec(line) ?? [];
        if (name === "data") data.push(value);
        if (name === "event") type = value;
        if (line !== "") continue;
        if (data.length > 0) yield { type, data: data.join("\n") };
        [data, type] = [[], ""];
      }
    }
  } finally {
    reader.cancel().catch(() => {});
  }
  if (data.length > 0 || unfinished.startsWith("data")) throw new Error("The stream ended in the middle of an event.");
}

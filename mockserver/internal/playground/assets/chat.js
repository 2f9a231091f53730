import { describeError, inferPath, send } from "./api.js";
import { box, button, el, field, form, hint, numberInput, numberOf, problem, submit, toggle } from "./dom.js";
import { readEvents } from "./events.js";
import { modelSelect } from "./parts.js";
import { copyButtons } from "./snippets.js";

/** @typedef {{ response: string, finishReason?: string, usage?: { completionTokens: number } }} Piece */

const SUGGESTIONS = ["Hello, how are you?", "Write a short story", "Explain how rainbows form"];

/** The standard leaves an event's data open, so a fault may send plain text or JSON of another shape. @param {string} data @returns {Piece} */
function pieceOf(data) {
  let value;
  try {
    value = JSON.parse(data);
  } catch {
    return { response: data };
  }
  if (value?.error) throw new Error(describeError(data));
  return typeof value?.response === "string" ? value : { response: data };
}

/** @param {Response} response @returns {AsyncGenerator<Piece>} */
async function* readAnswer(response) {
  if (!/^text\/event-stream/i.test(response.headers.get("content-type") ?? "")) {
    yield pieceOf(await response.text());
    return;
  }
  let empty = true;
  for await (const { type, data } of readEvents(response)) {
    if (type === "error") throw new Error(describeError(data));
    if (data === "[DONE]") break;
    empty = false;
    yield pieceOf(data);
  }
  if (empty) throw new Error("The stream ended without an event.");
}

export function chatPage() {
  const model = modelSelect("text");
  const temperature = numberInput(0.7, { max: "1", step: "any" });
  const maxTokens = numberInput(200, { min: "1" });
  const stream = toggle({ checked: true });
  const prompt = el("textarea", { rows: 2, required: true, ariaLabel: "Message", placeholder: "Write a message. Enter sends it." });
  const suggestions = SUGGESTIONS.map((text) => button(text, () => ((prompt.value = text), composer.requestSubmit()), "chip"));
  const welcome = box("empty", hint("The same prompt and seed always give the same answer."), box("chips", ...suggestions));
  const log = el("div", { className: "log", role: "log", ariaLabel: "Conversation", tabIndex: 0 }, welcome);

  /** @type {AbortController | undefined} */
  let running;
  let lastPrompt = SUGGESTIONS[0];
  const sendButton = submit("Send");
  const stopButton = button("Stop", () => running?.abort(), "danger");
  stopButton.hidden = true;

  const call = () => ({
    method: "POST",
    path: inferPath(model.value),
    body: JSON.stringify({
      prompt: prompt.value || lastPrompt,
      temperature: numberOf(temperature),
      max_tokens: numberOf(maxTokens),
      stream: stream.checked,
    }),
  });

  /** @param {AbortController | undefined} controller */
  function setRunning(controller) {
    const hadFocus = [sendButton, stopButton, ...suggestions].some((control) => control === document.activeElement);
    running = controller;
    sendButton.hidden = Boolean(running);
    stopButton.hidden = !running;
    log.ariaBusy = String(Boolean(running));
    if (hadFocus) prompt.focus();
  }

  /** Follows the end of the log, unless the reader has scrolled away. @param {() => void} change */
  function keepingEndInView(change) {
    const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
    change();
    if (atEnd) log.scrollTop = log.scrollHeight;
  }

  async function ask() {
    if (running) return;
    const request = call();
    const controller = new AbortController();
    setRunning(controller);
    [lastPrompt, prompt.value] = [prompt.value, ""];
    const text = box("text typing");
    const answer = box("message answer", text);
    welcome.remove();
    log.append(box("message question", lastPrompt), answer);
    log.scrollTop = log.scrollHeight;

    const facts = [model.value];
    const started = performance.now();
    try {
      for await (const piece of readAnswer(await send(request, controller.signal))) {
        keepingEndInView(() => text.append(piece.response));
        if (piece.usage) facts.push(`${piece.usage.completionTokens} tokens`);
        if (piece.finishReason) facts.push(`finish: ${piece.finishReason}`);
      }
    } catch (error) {
      if (controller.signal.aborted) facts.push("stopped");
      else keepingEndInView(() => answer.append(problem(error instanceof TypeError ? "The connection was dropped." : error)));
    }
    facts.push(`${Math.round(performance.now() - started)} ms`);
    text.classList.remove("typing");
    keepingEndInView(() => answer.append(hint(facts.join(" · "))));
    setRunning(undefined);
  }

  const composer = form(
    "card chat",
    ask,
    box("fields", field("Model", model), field("Temperature", temperature), field("Max tokens", maxTokens), field("Stream", stream)),
    log,
    prompt,
    box("actions", copyButtons(call), sendButton, stopButton),
  );
  composer.addEventListener("keydown", (event) => {
    if (event.key === "Escape") running?.abort();
    if (event.target !== prompt || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    composer.requestSubmit();
  });
  return [composer];
}

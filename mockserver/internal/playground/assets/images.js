import { inferPath, send } from "./api.js";
import { box, code, el, field, form, hint, numberInput, numberOf, select, submit } from "./dom.js";
import { modelSelect, output } from "./parts.js";
import { copyButtons } from "./snippets.js";

/** @param {string} body @param {string} prompt */
function gallery(body, prompt) {
  /** @type {Array<{ base64?: string, seed?: number }> | undefined} */
  const images = JSON.parse(body)?.response;
  if (!Array.isArray(images) || !images.every((image) => image?.base64)) return [hint("The answer is not a list of base64 images."), code(body)];
  const figures = images.map(({ base64, seed }) => {
    const src = `data:image/png;base64,${String(base64).replace(/^data:.*?,/, "")}`;
    const caption = el("figcaption");
    const image = el("img", { src, alt: prompt });
    image.onload = () =>
      caption.append(`${image.naturalWidth} × ${image.naturalHeight} · seed ${seed} · `, el("a", { href: src, download: `image-${seed}.png` }, "Save"));
    image.onerror = () => caption.append("This image does not decode.");
    return el("figure", {}, image, caption);
  });
  return [box("gallery", ...figures)];
}

export function imagesPage() {
  const model = modelSelect("image");
  const prompt = el("input", { required: true, value: "A mountain lake at sunset" });
  const size = select(["512 × 512", "768 × 512", "512 × 768", "1024 × 1024", "256 × 256"]);
  const samples = numberInput(2, { min: "1" });
  const steps = numberInput(30, { min: "1" });
  const scale = numberInput(7, { step: "any" });
  const result = output("Each picture is a real PNG that varies with the prompt and the parameters.");

  function call() {
    const [width, height] = size.value.split("×").map(Number);
    const body = { prompt: prompt.value, width, height, samples: numberOf(samples), steps: numberOf(steps), cfg_scale: numberOf(scale) };
    return { method: "POST", path: inferPath(model.value), body: JSON.stringify(body) };
  }
  const generate = () => result.show(async (signal) => gallery(await (await send(call(), signal)).text(), prompt.value));

  return [
    form(
      "card",
      generate,
      field("Prompt", prompt),
      box("fields", field("Model", model), field("Size", size), field("Samples", samples), field("Steps", steps), field("CFG scale", scale)),
      box("actions", copyButtons(call), submit("Generate")),
    ),
    result.element,
  ];
}

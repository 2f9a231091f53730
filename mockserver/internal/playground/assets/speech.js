import { inferPath } from "./api.js";
import { box, button, el, field, form, select, submit } from "./dom.js";
import { modelSelect, output } from "./parts.js";
import { rawReply } from "./reply.js";
import { copyButtons } from "./snippets.js";

/** Eight seconds of a rising scale, for a person with no recording at hand. */
function sampleWAV() {
  const rate = 8000;
  const samples = Uint8Array.from({ length: 8 * rate }, (_, i) => {
    const pitch = 262 * 2 ** ([0, 2, 4, 5, 7, 9, 11, 12][Math.floor(i / rate)] / 12);
    return 128 + 40 * (1 - (i % rate) / rate) * Math.sin((2 * Math.PI * pitch * i) / rate);
  });
  const pcmMono8Bit = [Uint16Array.of(1, 1), Uint32Array.of(rate, rate), Uint16Array.of(1, 8)];
  const header = ["RIFF", Uint32Array.of(36 + samples.length), "WAVEfmt ", Uint32Array.of(16), ...pcmMono8Bit];
  return new File([...header, "data", Uint32Array.of(samples.length), samples], "sample.wav", { type: "audio/wav" });
}

export function speechPage() {
  const model = modelSelect("speech");
  const format = select(["json", "verbose_json", "text", "srt", "vtt"]);
  const language = el("input", { placeholder: "en" });
  const player = el("audio", { controls: true, hidden: true });
  const file = el("input", { type: "file", accept: "audio/*,video/webm,video/mp4", required: true, onchange: preview });
  const result = output("The transcript is made up from the file's bytes, and its cues fit the length of a WAV.");

  function preview() {
    const chosen = file.files?.[0];
    URL.revokeObjectURL(player.src);
    player.hidden = !chosen;
    if (chosen) player.src = URL.createObjectURL(chosen);
  }

  function useSample() {
    const transfer = new DataTransfer();
    transfer.items.add(sampleWAV());
    file.files = transfer.files;
    preview();
  }

  function call() {
    const body = new FormData();
    body.append("file", file.files?.[0] ?? new File([], "speech.wav"));
    body.append("model", model.value);
    body.append("response_format", format.value);
    if (language.value) body.append("language", language.value);
    return { method: "POST", path: inferPath(model.value), body };
  }

  return [
    form(
      "card",
      () => result.show((signal) => rawReply(call(), signal)),
      box("upload", field("Audio file", file), button("Use a sample", useSample)),
      player,
      box("fields", field("Model", model), field("Format", format), field("Language", language)),
      box("actions", copyButtons(call), submit("Transcribe")),
    ),
    result.element,
  ];
}

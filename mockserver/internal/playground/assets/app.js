import { baseURL, Refusal, setToken, token } from "./api.js";
import { chatPage } from "./chat.js";
import { el, fill, hint } from "./dom.js";
import { faultsPage } from "./faults.js";
import { imagesPage } from "./images.js";
import { journalPanel } from "./journal.js";
import { modelsPage } from "./models.js";
import { resourcesPage } from "./resources.js";
import { settingsPage } from "./settings.js";
import { speechPage } from "./speech.js";
import { faults, refresh, settings } from "./state.js";
import { toolsPage } from "./tools.js";

const POLL_MS = 1000;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const pages = [
  { title: "Chat", build: chatPage, about: "Text generation, streamed as Server-Sent Events." },
  { title: "Images", build: imagesPage, about: "Pictures from a prompt, in the size and number that you ask for." },
  { title: "Speech", build: speechPage, about: "Speech to text, from an uploaded file." },
  { title: "Tools", build: toolsPage, about: "Run a tool with your own input." },
  { title: "Resources", build: resourcesPage, about: "Read a resource by its URI." },
  { title: "Models", build: modelsPage, about: "The active model serves POST /model/infer. A disabled module's tools and resources go away." },
  { title: "Faults", build: faultsPage, about: "Make the mock misbehave, for this page and for your app. Clients must cope with the legal ones." },
  { title: "Settings", build: settingsPage, about: "Timing, seed and clock, for every client of this mock." },
].map(({ title, build, about }) => {
  const id = title.toLowerCase();
  return {
    link: el("a", { href: `#${id}` }, title),
    section: el("section", { className: `page page-${id}`, ariaLabel: title }, el("header", {}, el("h2", {}, title), hint(about)), ...build()),
  };
});

function showPage() {
  const current = pages.find(({ link }) => link.hash === location.hash) ?? pages[0];
  for (const page of pages) {
    page.section.hidden = page !== current;
    page.link.ariaCurrent = page === current ? "page" : null;
  }
}

const signIn = /** @type {HTMLFormElement} */ (byId("sign-in"));

/** @param {"Connected" | "Locked" | "Offline"} state */
function showConnection(state) {
  const connection = byId("connection");
  if (connection.textContent === state) return;
  connection.textContent = connection.dataset.state = state;
  signIn.hidden = state !== "Locked";
  byId("pages").hidden = state === "Locked";
  if (state === "Locked") signIn.querySelector("input")?.focus();
}

async function update() {
  try {
    await refresh();
    if (byId("connection").textContent !== "Connected") await faults.refresh();
    showConnection("Connected");
  } catch (error) {
    const locked = error instanceof Refusal && (error.status === 401 || error.status === 403);
    showConnection(locked ? "Locked" : "Offline");
    byId("sign-in-problem").textContent = locked && token() ? "The mock refused that credential." : "";
  }
}

async function poll() {
  if (!document.hidden && signIn.hidden) await update();
  setTimeout(poll, POLL_MS);
}

signIn.addEventListener("submit", (event) => {
  event.preventDefault();
  setToken(String(new FormData(signIn).get("token")).trim());
  signIn.reset();
  update();
});

settings.watch(({ faults: { length } }) => {
  Object.assign(byId("faults-on"), { hidden: length === 0, textContent: length === 1 ? "1 fault on" : `${length} faults on` });
});

byId("base-url").textContent = baseURL;
fill(byId("tabs"), ...pages.map(({ link }) => link));
fill(byId("pages"), ...pages.map(({ section }) => section));
fill(byId("journal"), ...journalPanel());
addEventListener("hashchange", showPage);
showPage();
poll();

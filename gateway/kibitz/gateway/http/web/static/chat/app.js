// Starts the page, and shows whichever conversation the address names.

import { $, fill, h, icon, iconButton } from "../dom.js";
import { rememberInTab } from "../storage.js";
import "../theme.js";
import { fetchOffer } from "./api.js";
import { Conversation } from "./conversation.js";
import { announce, button, problem } from "./feedback.js";
import { closeWidget, showWidget } from "./frame.js";
import { askForKey } from "./key.js";
import { embedded, go, here, onArrival, options } from "./place.js";
import { showChats, showSidebar } from "./sidebar.js";
import { openTools } from "./tools.js";
import { t } from "./words.js";

const root = document.documentElement;
let conversation = null;

async function start() {
  try {
    const offer = await fetchOffer();
    if (embedded) {
      offer.agents = offer.agents.filter((agent) => agent.name === here().agent);
      offer.is_owner = offer.takes_keys = false;
    }
    if (!offer.agents.length) return showClosed(offer);
    onArrival(() => show(offer));
    show(offer);
  } catch (error) {
    if (error.code !== "invalid_api_key") return splash(problem(error.message, start));
    rememberInTab("key", "");
    start();
  }
}

function splash(...content) {
  const close = embedded && button("quiet", t("Close"), closeWidget);
  fill($("#main"), h("div", { class: "splash" }, icon("mark"), content, close));
}

function showClosed(offer) {
  if (!offer.takes_keys || offer.is_owner) return splash(h("h1", {}, t("No assistant is here yet")));
  splash(
    h("h1", {}, t("This assistant is private")),
    h("p", { class: "muted" }, t("You need a key from the people who run it.")),
    button("primary", t("Enter a key"), askForKey, "key"),
  );
}

function show(offer) {
  const place = here();
  const agent = offer.agents.find((each) => each.name === place.agent) ?? offer.agents[0];
  root.lang = agent.language;
  // The last reply may have just been forgotten.
  announce("");
  document.title = agent.title;
  conversation?.leave();
  conversation = new Conversation(offer, agent, agent.name === place.agent ? place.chat : null, () =>
    showChats(offer, agent),
  );
  showSidebar(offer, agent);
  fill($("#main"), header(offer, agent), conversation.elements);
  conversation.open();
}

function header(offer, agent) {
  const menu = iconButton("menu", t("Conversations"));
  menu.setAttribute("popovertarget", "sidebar");
  menu.classList.add("when-narrow");
  const fresh = iconButton("plus", t("New conversation"), () => go(agent.name));
  fresh.classList.add("when-narrow");
  return h(
    "header",
    { class: "bar" },
    menu,
    h("div", { class: "agent" }, h("h1", {}, agent.title), offer.agents.length > 1 && picker(offer, agent)),
    agent.has_tools && iconButton("tools", t("Tools"), () => openTools(agent)),
    fresh,
    embedded && iconButton("close", t("Close"), closeWidget),
  );
}

function picker(offer, current) {
  const choice = (agent) =>
    h(
      "button",
      { type: "button", "aria-current": agent === current && "true", onclick: () => go(agent.name) },
      h("strong", {}, agent.title),
      agent.description && h("span", { class: "muted" }, agent.description),
    );
  return [
    h(
      "button",
      { type: "button", class: "pick", popovertarget: "agents", "aria-label": t("Choose an assistant") },
      icon("chevron"),
    ),
    h("div", { id: "agents", class: "card menu", popover: true }, offer.agents.map(choice)),
  ];
}

/** The second click would send the same again, or land on the Stop that has taken Send's place. */
function ignoreDoubleClick(event) {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}

$("#main").addEventListener("click", ignoreDoubleClick, { capture: true });
if (embedded) {
  root.classList.add("embedded");
  root.dataset.theme = options.get("theme") ?? root.dataset.theme;
  if (CSS.supports("color", options.get("color") ?? "")) {
    root.style.setProperty("--brand", options.get("color"));
    root.classList.add("branded");
  }
  addEventListener("keydown", (event) => {
    const isTaken = event.defaultPrevented || event.isComposing || $("dialog[open], :popover-open");
    if (event.key === "Escape" && !isTaken) closeWidget();
  });
  addEventListener("focus", () => document.activeElement === document.body && conversation?.composer.focus());
  showWidget();
}
start();

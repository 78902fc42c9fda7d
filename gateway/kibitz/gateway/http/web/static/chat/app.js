// Starts the page, and shows whichever conversation the address names.

import { $, fill, h, icon, iconButton } from "../dom.js";
import { writeSession } from "../storage.js";
import "../theme.js";
import { fetchConfig, fetchCustomer } from "./api.js";
import { Conversation } from "./conversation.js";
import { signIn } from "./customer.js";
import { announce, button, errorNotice, warning } from "./feedback.js";
import { closeOnBack, closeWidget, showWidget, startsClosed } from "./frame.js";
import { askForKey } from "./key.js";
import { embedded, navigate, currentChat, onNavigate, options } from "./navigation.js";
import { showChats, showSidebar } from "./sidebar.js";
import { openTools } from "./tools.js";
import { t } from "./i18n.js";

const root = document.documentElement;
let conversation = null;
let whyNotSignedIn = "";

async function start() {
  try {
    const config = await fetchConfig();
    if (embedded) {
      config.agents = config.agents.filter((agent) => agent.name === currentChat().agent);
      config.is_owner = config.takes_keys = false;
    }
    if (!config.agents.length) return showClosed(config);
    whyNotSignedIn = await signIn(currentChat().agent, fetchCustomer);
    onNavigate(() => show(config));
    show(config);
  } catch (error) {
    if (error.code !== "invalid_api_key") return splash(errorNotice(error.message, start));
    writeSession("key", "");
    start();
  }
}

function splash(...content) {
  const close = embedded && button("quiet", t("Close"), closeWidget);
  fill($("#main"), h("div", { class: "splash" }, icon("mark"), content, close));
}

function showClosed(config) {
  if (!config.takes_keys || config.is_owner) return splash(h("h1", {}, t("No assistant is here yet")));
  splash(
    h("h1", {}, t("This assistant is private")),
    h("p", { class: "muted" }, t("You need a key from the people who run it.")),
    button("primary", t("Enter a key"), askForKey, "key"),
  );
}

function show(config) {
  const place = currentChat();
  const agent = config.agents.find((each) => each.name === place.agent) ?? config.agents[0];
  root.lang = agent.language;
  // The last reply may have just been forgotten.
  announce("");
  document.title = agent.title;
  conversation?.leave();
  conversation = new Conversation(config, agent, agent.name === place.agent ? place.chat : null, () =>
    showChats(config, agent),
  );
  showSidebar(config, agent);
  const refusal = whyNotSignedIn && warning(`${t("You are not signed in here. Reload the page to try again.")} ${whyNotSignedIn}`);
  fill($("#main"), header(config, agent), refusal || [], conversation.elements);
  conversation.open();
}

function header(config, agent) {
  const menu = iconButton("menu", t("Conversations"));
  menu.setAttribute("popovertarget", "sidebar");
  menu.classList.add("when-narrow");
  const fresh = iconButton("plus", t("New conversation"), () => navigate(agent.name));
  fresh.classList.add("when-narrow");
  return h(
    "header",
    { class: "bar" },
    menu,
    h("div", { class: "agent" }, h("h1", {}, agent.title), config.agents.length > 1 && picker(config, agent)),
    agent.has_tools && iconButton("tools", t("Tools"), () => openTools(agent)),
    fresh,
    conversation.basket.button,
    embedded && iconButton("close", t("Close"), closeWidget),
  );
}

function picker(config, current) {
  const choice = (agent) =>
    h(
      "button",
      { type: "button", "aria-current": agent === current && "true", onclick: () => navigate(agent.name) },
      h("strong", {}, agent.title),
      agent.description && h("span", { class: "muted" }, agent.description),
    );
  return [
    h(
      "button",
      { type: "button", class: "pick", popovertarget: "agents", "aria-label": t("Choose an assistant") },
      icon("chevron"),
    ),
    h("div", { id: "agents", class: "card menu", popover: true }, config.agents.map(choice)),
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
  closeOnBack();
  if (!startsClosed) showWidget();
}
start();

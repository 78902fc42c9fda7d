// Past conversations, and the way to everything that is not one.

import { $, ago, fill, h, icon, iconButton } from "../dom.js";
import { recallInTab } from "../storage.js";
import { toggleTheme } from "../theme.js";
import { call, get, hasIdentity } from "./api.js";
import { confirmThen } from "./dialogs.js";
import { button, problem } from "./feedback.js";
import { askForKey, dropKey } from "./key.js";
import { openMemory } from "./memory.js";
import { embedded, go, here, linkTo, redrawOtherTabs } from "./place.js";
import { t } from "./words.js";

const list = h("ul", { class: "chats" });
let newestListing = 0;

export function showSidebar(offer, agent) {
  const sidebar = $("#sidebar");
  const keyButton = recallInTab("key")
    ? button("quiet", t("Sign out"), dropKey, "key")
    : button("quiet", t("Enter a key"), askForKey, "key");
  sidebar.togglePopover(false);
  sidebar.setAttribute("aria-label", t("Conversations"));
  fill(
    sidebar,
    h(
      "div",
      { class: "top" },
      h("span", { class: "brand" }, icon("mark"), "Kibitz"),
      iconButton("theme", t("Light or dark"), toggleTheme),
    ),
    button("", t("New conversation"), () => go(agent.name), "plus"),
    h("h2", { class: "label" }, t("Conversations")),
    list,
    h(
      "div",
      { class: "bottom" },
      button("quiet", t("My memory"), () => openMemory(offer, agent), "memory"),
      offer.is_owner && h("a", { class: "button quiet", href: "owner" }, icon("trace"), t("Owner’s pages")),
      offer.takes_keys && keyButton,
    ),
  );
  showChats(offer, agent);
}

export async function showChats(offer, agent) {
  const listing = ++newestListing;
  const titles = new Map(offer.agents.map((each) => [each.name, each.title]));
  let rows;
  try {
    const chats = hasIdentity() ? await get("chats") : [];
    rows = chats
      .filter((chat) => titles.has(chat.agent))
      .map((chat) => row(chat, titles, () => showChats(offer, agent)));
  } catch (error) {
    rows = [h("li", {}, problem(error.message))];
  }
  if (listing === newestListing)
    fill(list, rows.length ? rows : h("li", { class: "none" }, t("Your conversations will be kept here.")));
}

function row(chat, titles, refresh) {
  const isOpen = chat.name === here().chat;
  const open = (event) => {
    if (!embedded && (event.ctrlKey || event.metaKey || event.shiftKey)) return;
    event.preventDefault();
    go(chat.agent, chat.name);
  };
  const remove = () =>
    confirmThen(
      t("Delete this conversation?"),
      t("What was remembered from it is forgotten too."),
      t("Delete"),
      async () => {
        await call("DELETE", "chat", { query: { agent: chat.agent, chat: chat.name } });
        redrawOtherTabs();
        return isOpen ? go(chat.agent) : refresh();
      },
    );
  return h(
    "li",
    {},
    h(
      "a",
      { href: linkTo(chat.agent, chat.name), "aria-current": isOpen && "page", onclick: open },
      h("span", {}, chat.opening),
      h("small", {}, ago(new Date(chat.last_at)), titles.size > 1 && ` · ${titles.get(chat.agent)}`),
    ),
    iconButton("trash", t("Delete “{}”", chat.opening), remove),
  );
}

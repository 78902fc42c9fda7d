// Shows the page that the address names, or asks for a key first.

import { $, fill, h, icon, notice } from "../dom.js";
import { toggleTheme } from "../theme.js";
import { hasKey, useKey } from "./api.js";
import { skeleton } from "./components.js";
import { servicesPage, sleepPage } from "./system.js";
import { turnPage } from "./turn.js";
import { failedPage, turnsPage } from "./turns.js";

const PAGES = new Map(Object.entries({ turn: turnPage, failed: failedPage, services: servicesPage, sleep: sleepPage }));
const main = $("main");
let visit = 0;

function keyForm(error) {
  const key = h("input", { type: "password", required: true, autocomplete: "current-password", pattern: "\\s*[!-~]+\\s*" });
  const enter = (event) => {
    event.preventDefault();
    useKey(key.value.trim());
    show();
  };
  return h(
    "form",
    { class: "card gate", onsubmit: enter },
    icon("key"),
    h("h1", {}, "For the owner"),
    h("p", { class: "muted" }, "Enter one of the keys in ", h("code", {}, "KIBITZ_ADMIN_KEYS"), ". It is kept until this tab closes."),
    (error.status === 403 || hasKey()) && notice("bad", error.status === 403 ? error.message : "That key is not known."),
    h("label", { class: "field" }, "Admin key", key),
    h("button", { class: "button primary" }, "Continue"),
  );
}

function failure(error) {
  if (error.status === 401 || error.status === 403) return keyForm(error);
  const way = error.status >= 400 && error.status < 500
    ? h("a", { class: "button", href: "#" }, "All turns")
    : h("button", { class: "button", onclick: show }, "Try again");
  return notice("bad", error.message, way);
}

async function show(event) {
  const own = ++visit;
  const [name, value] = [...new URLSearchParams(location.hash.slice(1))][0] ?? [];
  const section = PAGES.has(name) && name !== "turn" ? `#${name}` : "#";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.getAttribute("href") === section ? "page" : null;
  fill(main, skeleton());
  const content = await (PAGES.get(name) ?? turnsPage)(value).catch(failure);
  if (own !== visit) return;
  fill(main, content);
  document.title = `${$("h1", main)?.textContent ?? "Owner"} · Kibitz`;
  ($(".gate input") ?? (event ? main : null))?.focus({ preventScroll: true });
}

$("#theme").addEventListener("click", toggleTheme);
addEventListener("hashchange", show);
show();

// Shows the page that the address names, or asks for a key first.

import { $, fill, h, icon, notice } from "../dom.js";
import { toggleTheme } from "../theme.js";
import { readAddress, remember } from "./address.js";
import { fetchJson, hasKey, useKey } from "./api.js";
import { skeleton } from "./components.js";
import { PAGES } from "./pages.js";

const main = $("main");
let visit = 0;
let isShown = false;
let isOwner;

/** A staff key opens only the inbox. What any other key opens, each page finds out for itself. */
async function openPages() {
  if (hasKey()) isOwner ??= await fetchJson("inbox/key").catch(() => undefined);
  return isOwner === false ? { inbox: PAGES.inbox } : PAGES;
}

function keyForm(error) {
  const key = h("input", { type: "password", required: true, autocomplete: "current-password", pattern: "\\s*[!-~]+\\s*" });
  const enter = (event) => {
    event.preventDefault();
    useKey(key.value.trim());
    isOwner = undefined;
    show();
  };
  return h(
    "form",
    { class: "card gate", onsubmit: enter },
    icon("key"),
    h("h1", {}, "For the owner and staff"),
    h("p", { class: "muted" }, "Enter one of the keys in ", h("code", {}, "KIBITZ_ADMIN_KEYS"), " or, for the inbox, ", h("code", {}, "KIBITZ_STAFF_KEYS"), ". It is kept until this tab closes."),
    (error.status === 403 || hasKey()) && notice("bad", error.status === 403 ? error.message : "That key is not known."),
    h("label", { class: "field" }, "Staff or admin key", key),
    h("button", { class: "button primary" }, "Continue"),
  );
}

function failure(error) {
  if (error.status === 401 || error.status === 403) return keyForm(error);
  const way = error.status >= 400 && error.status < 500
    ? h("a", { class: "button", href: "#" }, "To the first page")
    : h("button", { class: "button", onclick: show }, "Try again");
  return notice("bad", error.message, way);
}

async function show(event) {
  const own = ++visit;
  const pages = await openPages();
  if (own !== visit) return;
  const { name: asked, value, filters } = readAddress();
  const name = Object.hasOwn(pages, asked) ? asked : Object.keys(pages)[0];
  const { page, under = name } = PAGES[name];
  const { scrollY: top = 0 } = history.state ?? {};
  for (const link of $("nav").children) {
    link.ariaCurrent = link.hash === `#${under}` ? "page" : null;
    link.hidden = !Object.hasOwn(pages, link.hash.slice(1));
  }
  $("nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  $("#sign-out").hidden = !hasKey();
  isShown = false;
  fill(main, skeleton());
  const content = await page(name === asked ? value : "", filters).catch(failure);
  if (own !== visit) return;
  fill(main, content);
  isShown = true;
  document.title = `${$("h1", main)?.textContent ?? "Owner"} · Kibitz`;
  ($(".gate input") ?? (event ? main : null))?.focus({ preventScroll: true });
  if (!top && $(".found", main)) $(".found", main).scrollIntoView();
  else scrollTo(0, top);
  content.onshown?.();
}

const rememberScroll = () => isShown && remember({ scrollY });

function signOut() {
  useKey("");
  // Loading again drops everything that was read with the key.
  location.reload();
}

fill($("nav"), Object.entries(PAGES).map(([name, { label }]) => label && h("a", { href: `#${name}` }, label)));
history.scrollRestoration = "manual";
addEventListener("scrollend", rememberScroll);
addEventListener("click", rememberScroll, { capture: true });
$("#sign-out").addEventListener("click", signOut);
$("#theme").addEventListener("click", toggleTheme);
addEventListener("hashchange", show);
show();

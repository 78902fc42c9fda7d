// Where the page is: on its own or in a site's widget, and at which conversation.

import { recall, remember } from "../storage.js";
import { keep, kept } from "./frame.js";

export const options = new URLSearchParams(location.search);
export const embedded = location.pathname.endsWith("/embed");

const listeners = [];
const resumed = `place.${options.get("agent")}`;

export function newId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function here() {
  if (embedded) return { agent: options.get("agent"), chat: kept(resumed) };
  const place = new URLSearchParams(location.hash.slice(1));
  return { agent: place.get("agent") ?? recall("agent"), chat: place.get("chat") };
}

export const linkTo = (agent, chat) => `#${new URLSearchParams(chat ? { agent, chat } : { agent })}`;

/** So that a reload comes back here. The widget keeps out of its site's history. */
export function settle(agent, chat) {
  if (embedded) return keep(resumed, chat);
  remember("agent", agent);
  history.replaceState(null, "", linkTo(agent, chat));
}

/** With no chat, starts a new one. */
export function go(agent, chat) {
  if (!embedded && location.hash !== linkTo(agent, chat)) history.pushState(null, "");
  settle(agent, chat);
  listeners.forEach((listener) => listener());
}

export function onArrival(listener) {
  listeners.push(listener);
  addEventListener("popstate", listener);
  addEventListener("storage", ({ key }) => key === "kibitz.forgotten" && listener());
}

/** Other tabs may be showing what has just been forgotten. */
export const redrawOtherTabs = () => remember("forgotten", newId());

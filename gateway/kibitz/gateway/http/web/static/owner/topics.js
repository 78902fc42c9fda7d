// What the pages with filters, lists and downloads share.

import { fill, h, notice } from "../dom.js";
import { query } from "./address.js";
import { fetchFile, fetchJson } from "./api.js";
import { choice, empty } from "./components.js";

const PAGE = 30;

export const agentNames = async () => (await fetchJson("conversations/agents")).agents;
export const agentChoice = (agents) => choice("Agent", "agent", [["", "All"], ...agents.map((name) => [name, name])]);

/** A button that is disabled while its action runs, and shows that action's error. */
export function actionButton(label, action, kind = "quiet") {
  let failure;
  const onclick = async ({ currentTarget: button }) => {
    failure?.remove();
    button.disabled = true;
    await action().catch((error) => button.closest("li, .card, .heading").append((failure = notice("bad", error.message))));
    button.disabled = false;
  };
  return h("button", { type: "button", class: `button ${kind}`, onclick }, label);
}

export function downloadButton(label, path, name) {
  return actionButton(label, async () => {
    const href = URL.createObjectURL(await fetchFile(path));
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60e3);
  });
}

/** The route and its result's list have the same name. `row(item, reload)` draws one. The card has `reload()` too. */
export async function topicList(name, filters, row, nothing) {
  const card = h("div", { class: "card" });
  let limit = PAGE;
  const reload = async () => {
    const items = (await fetchJson(`${name}?${query({ ...filters, limit })}`))[name];
    const more = items.length === limit && actionButton("Show more", () => reload((limit += PAGE)), "quiet older");
    return fill(card, items.length ? h("ol", { class: "topics" }, items.map((item) => row(item, reload))) : empty(nothing), more);
  };
  return Object.assign(await reload(), { reload });
}

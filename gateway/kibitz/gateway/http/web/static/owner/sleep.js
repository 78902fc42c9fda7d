// What each agent's last sleep did to its memories.

import { ago, h } from "../dom.js";
import { fetchJson } from "./api.js";
import { badge, count, empty, heading, notice, plural, tokens } from "./components.js";

function change({ action, kind, text, user, channel }) {
  const source = `${kind} from ${user}${channel && ` in ${channel}`}`;
  return h("li", {}, h("div", {}, badge(action)), h("div", {}, h("p", {}, text), h("p", { class: "muted" }, source)));
}

function report(sleep) {
  const title = h("h2", {}, sleep.agent);
  if (!sleep.started_at) return h("section", { class: "card sleep" }, h("header", {}, title, h("p", { class: "muted" }, "Has not slept yet")));
  const work = `read ${plural(sleep.messages_read, "message")} · ${count(sleep.messages_waiting)} waiting · ${plural(tokens(sleep.usage), "token")}`;
  return h(
    "section",
    { class: "card sleep" },
    h("header", {}, title, h("p", { class: "muted" }, ago(new Date(sleep.started_at)), ` · ${work}`)),
    sleep.notice && notice("warning", sleep.notice),
    sleep.changes.length ? h("ul", {}, sleep.changes.map(change)) : empty("No memory changed."),
  );
}

export async function sleepPage() {
  const { sleeps } = await fetchJson("sleeps");
  sleeps.sort((one, other) => (other.started_at ?? "").localeCompare(one.started_at ?? ""));
  const about = ["While it sleeps, an agent turns what was said into memories. ", h("code", {}, "kibitz sleep"), " starts a sleep now."];
  return [heading("Last sleep"), h("p", { class: "muted" }, about), sleeps.map(report)];
}

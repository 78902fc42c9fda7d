// The lists of recent turns and of failed ones.

import { ago, fill, h, notice } from "../dom.js";
import { fetchJson } from "./api.js";
import { duration, empty, heading, live, outcomeBadge, plural, retryControl, tokens, withoutMarkdown } from "./components.js";
import { tiles } from "./system.js";

const PAGE = 50;
const QUOTED = 300;

function row(turn) {
  const failed = turn.status === "failed";
  const figures = [turn.seconds != null && duration(turn.seconds * 1000), tokens(turn.usage) && plural(tokens(turn.usage), "token")];
  return h(
    "li",
    {},
    h(
      "div",
      { class: "turn" },
      h(
        "div",
        { class: "words" },
        h("a", { href: `#turn=${turn.id}` }, turn.message.slice(0, QUOTED) || "A forgotten message"),
        h("p", { class: failed ? "alarming" : "muted" }, turn.failure ?? withoutMarkdown(turn.reply.slice(0, QUOTED))),
      ),
      h("div", { class: "who" }, h("p", {}, turn.agent), h("p", { class: "muted" }, turn.user)),
      h("div", { class: "cost" }, h("p", {}, ago(new Date(turn.created_at))), h("p", { class: "muted" }, figures.filter(Boolean).join(" · "))),
      h("div", { class: "ending" }, outcomeBadge(turn)),
      failed && retryControl(turn),
    ),
  );
}

/** The newest page stays current until older ones are asked for. */
async function list(filter, nothing) {
  const load = (more) => fetchJson(`turns?${new URLSearchParams({ ...filter, ...more, limit: PAGE })}`);
  const card = h("div", { class: "card" });
  const draw = (turns, hasMore) => {
    const older = async () => {
      const page = await load({ before: turns.at(-1).id }).catch((error) => card.append(notice("bad", error.message)));
      if (!page) return;
      fill(card, draw([...turns, ...page.turns], page.turns.length === PAGE));
      card.querySelectorAll(".words a")[turns.length]?.focus();
    };
    if (!turns.length) return empty(nothing);
    return [h("ol", { class: "turns" }, turns.map(row)), hasMore && h("button", { class: "button quiet older", onclick: older }, "Older turns")];
  };
  return fill(card, live(h("div"), load, ({ turns }) => draw(turns, turns.length === PAGE), await load()));
}

function finder() {
  const id = h("input", { type: "search", required: true, placeholder: "Find by turn or trace id", "aria-label": "Turn or trace id", spellcheck: "false" });
  const find = (event) => {
    event.preventDefault();
    location.hash = new URLSearchParams({ turn: id.value.trim() });
  };
  return h("form", { role: "search", onsubmit: find }, id);
}

export async function turnsPage() {
  const turns = await list({}, "No turns yet. Say something in the chat, and it will be here.");
  return [heading("Recent turns", finder()), tiles(), turns];
}

export async function failedPage() {
  const about = "A retry answers the same message again. Tool calls that had finished are not repeated.";
  return [heading("Failed turns"), h("p", { class: "muted" }, about), await list({ status: "failed" }, "No turn has failed.")];
}

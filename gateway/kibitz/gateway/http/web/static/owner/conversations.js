// Searching conversations, and reading one.

import { $, ago, fill, h, icon, notice } from "../dom.js";
import { addressOf, query, remember } from "./address.js";
import { answerDialog } from "./answer-dialog.js";
import { fetchJson } from "./api.js";
import { OUTCOMES, choice, empty, filterForm, heading, outcomeBadge, withoutMarkdown } from "./components.js";
import { agentChoice, agentNames } from "./topics.js";
import { transcript } from "./transcript.js";

let lastSearch = "#conversations";

/** The start of that day, or of a later one, where the owner is. */
function midnight(day, later = 0) {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + later);
  return date.toJSON();
}

function form(filters, agents) {
  const field = (label, name, more) => h("label", { class: `field ${name}` }, label, h("input", { name, ...more }));
  const names = [...new Set([...agents, filters.agent].filter(Boolean))];
  return filterForm(
    "conversations",
    filters,
    field("Words", "words", { type: "search", maxlength: 500 }),
    field("Person", "person", { type: "search", maxlength: 200, placeholder: "Id or name", spellcheck: "false" }),
    agentChoice(names),
    choice("Outcome", "outcome", [["", "Any"], ...Object.entries(OUTCOMES).map(([value, [words]]) => [value, words])]),
    field("From", "from", { type: "date", max: "9999-01-01" }),
    field("To", "to", { type: "date", max: "9999-01-01" }),
    h("button", { class: "button primary" }, "Search"),
  );
}

function row({ id, agent, channel, user, name, number, excerpt, sent_at, outcome }) {
  const link = h("a", { href: addressOf(`conversation=${id}`, { at: number }) }, withoutMarkdown(excerpt) || "A file");
  return h(
    "li",
    {},
    h(
      "div",
      { class: "turn" },
      h("div", { class: "words" }, link, h("p", { class: "muted" }, name || user)),
      h("div", { class: "who" }, h("p", {}, agent), channel && h("p", { class: "muted" }, channel)),
      h("div", { class: "cost" }, ago(new Date(sent_at))),
      h("div", { class: "ending" }, outcome && outcomeBadge({ outcome })),
    ),
  );
}

async function results({ from, to, words, person, agent, outcome }) {
  const wanted = { words, person, agent, outcome, since: midnight(from), until: midnight(to, 1) };
  const load = (before) => fetchJson(`conversations?${query({ ...wanted, before })}`);
  // Only where each page began is remembered, so that Back shows nothing that has been erased since.
  const starts = history.state?.starts ?? [null];
  const pages = await Promise.all(starts.map(load));
  starts[0] = pages[0].start;
  const card = h("div", { class: "card" });
  const older = async ({ currentTarget: button }) => {
    button.disabled = true;
    const [{ before }, shown] = [pages.at(-1), card.querySelectorAll("li").length];
    try {
      pages.push(await load(before));
    } catch (error) {
      button.disabled = false;
      return card.append(notice("bad", error.message));
    }
    starts.push(before);
    draw();
    if (card.isConnected) remember({ starts });
    card.querySelectorAll(".words a")[shown]?.focus();
  };
  const draw = () => {
    const seen = new Set();
    const found = pages.flatMap((page) => page.conversations).filter(({ id }) => !seen.has(id) && seen.add(id));
    const hasMore = pages.at(-1).before != null;
    const nothing = Object.values(wanted).some(Boolean) ? "No conversation matches." : "No conversations yet.";
    const more = hasMore && h("button", { class: "button quiet older", onclick: older }, "Older conversations");
    return fill(card, found.length || hasMore ? h("ol", { class: "turns" }, found.map(row)) : empty(nothing), more);
  };
  card.addEventListener("click", () => remember({ starts }));
  return [pages[0].is_incomplete && notice("info", "Some messages are still being indexed, and are not found yet."), draw()];
}

export async function conversationsPage(_, filters) {
  lastSearch = addressOf("conversations", filters);
  const explained = (error) => ([400, 422].includes(error.status) ? notice("bad", error.message) : Promise.reject(error));
  const [agents, found] = await Promise.all([agentNames(), results(filters).catch(explained)]);
  return [heading("Conversations"), form(filters, agents), found];
}

function actions(agent, turn) {
  const correct = async ({ currentTarget: button }) => {
    if (await answerDialog({ agent, wordings: [turn.question], turn: turn.id })) fill(button, icon("check"), "Corrected");
  };
  return [
    turn.question && h("button", { class: "button quiet", onclick: correct }, icon("edit"), "Correct it"),
    h("a", { class: "button quiet", href: `#turn=${turn.id}` }, icon("trace"), "Trace"),
  ];
}

export async function conversationPage(id, { at }) {
  const load = (page) => fetchJson(`conversations/${encodeURIComponent(id)}?${query(page)}`);
  const [from, to] = history.state?.range ?? [];
  const first = await load(from ? { after: from - 1 } : { around: at });
  const messages = transcript(load, first, (_, turn) => turn && actions(first.agent, turn));
  for (let last; messages.range()[1] < to && last !== messages.range()[1]; await messages.refresh()) last = messages.range()[1];
  messages.addEventListener("click", () => remember({ range: messages.range() }));
  $(`[data-number="${Number(at)}"]`, messages)?.classList.add("found");
  const { agent, user, channel } = first;
  const who = user ? h("a", { href: addressOf("conversations", { person: user }) }, user) : `the channel ${channel}`;
  return [
    h("a", { class: "button quiet back", href: lastSearch }, icon("back"), "Conversations"),
    heading("Conversation"),
    h("p", { class: "muted parties" }, `${agent} ${user ? "with" : "in"} `, who),
    messages,
  ];
}

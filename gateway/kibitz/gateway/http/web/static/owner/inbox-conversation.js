// One conversation in the inbox: what the bot understood, the messages, and the reply.

import { $, fill, h, icon, notice } from "../dom.js";
import { answerDialog, keepAnswer } from "./answer-dialog.js";
import { fetchJson } from "./api.js";
import { badge } from "./components.js";
import { replyForm } from "./inbox-reply.js";
import { transcript } from "./transcript.js";

const NEAR_THE_END_PIXELS = 120;
const ENDINGS = { staff: "handed back", person: "went back to the bot", no_answer: "timed out", idleness: "left idle" };

export const personOf = ({ person, channel }) =>
  person.replace(/^web:([0-9a-f]{4})[0-9a-f]{28}$/, "Visitor $1") + (channel ? " (in a channel)" : "");

export function standing({ waiting_since: since, closed_by }) {
  if (!since) return closed_by ? badge(ENDINGS[closed_by], closed_by === "no_answer" ? "bad" : "") : badge("answered", "good");
  const minutes = Math.floor((Date.now() - new Date(since)) / 60e3);
  return badge(`waiting ${minutes < 1 ? "< 1 min" : minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h`}`, "warning");
}

function facts({ address }, { reason, missed, constraints, shown, basket, chosen }) {
  const lines = (each) => each.length > 0 && each.map((text) => h("p", { dir: "auto" }, text));
  const wish = ({ key, value, kind, needs_key }) => `${{ soft: "prefers ", excluded: "not " }[kind] ?? ""}${needs_key ? `${key}: ` : ""}${value}`;
  const item = ({ name, price, link }) => [link ? h("a", { href: link, target: "_blank", rel: "noopener noreferrer" }, name) : name, price && ` (${price})`];
  const line = ({ name, options, quantity }) => `${quantity} × ${[name, ...options].join(", ")}`;
  const contact = address.includes("@") ? `mailto:${encodeURIComponent(address).replace("%40", "@")}` : `tel:${address.replace(/[^\d+]/g, "")}`;
  return Object.entries({
    Reason: reason,
    "Not answered": lines(missed),
    Address: address && h("a", { href: contact }, address),
    Wants: constraints.map(wish).join(" · "),
    "Was shown": shown.length > 0 && shown.map((each, n) => [n > 0 && ", ", item(each)]),
    Basket: lines(basket.map(line)),
    Chose: chosen.join(", "),
  }).map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]);
}

function keeping(path, agent, message, question) {
  const draft = { route: `${path}/answers`, reply: message.id, agent, wordings: question ? [question] : [], text: message.text };
  const button = (label, keep) => {
    const onclick = async ({ detail }) => {
      const kept = detail < 2 && (await keep(draft));
      if (!kept) return;
      fill(element, badge("kept", "good"), h("span", { class: "muted" }, `The bot now answers “${kept.wordings.find(Boolean)}”`));
      element.focus();
    };
    return h("button", { class: "button quiet", onclick }, label);
  };
  const element = h(
    "div",
    { class: "keeping", tabindex: -1 },
    question && [h("span", { class: "muted" }, `Answers “${question}”`), button("Keep as the answer", keepAnswer)],
    button(question ? "Edit first" : "Keep as an answer…", answerDialog),
  );
  return element;
}

/** The element's `refresh(inbox)` brings it up to date. */
export async function handoffPane(id) {
  const path = `inbox/handoffs/${encodeURIComponent(id)}`;
  const load = async (page) => {
    const found = await fetchJson(`${path}/messages?${new URLSearchParams(page)}`);
    for (const message of found.messages) if (message.role === "user") message.name ||= personOf({ person: message.user });
    return found;
  };
  // In this order, so that each staff message has its question.
  const first = await load({});
  let details = await fetchJson(path);
  const loadWithDetails = async (page) => {
    const messages = await load(page);
    details = await fetchJson(path);
    return messages;
  };
  const actions = (message) =>
    message.role === "staff" && message.text && keeping(path, first.agent, message, details.briefing.questions[message.id]);
  const messages = transcript(loadWithDetails, first, actions);
  const known = h("dl", { class: "facts" });
  const understood = h("details", { class: "briefing", open: matchMedia("(width >= 48rem)").matches }, h("summary", {}, "What the bot understood"), known);
  const scroller = h("section", { class: "messages", tabindex: 0, "aria-label": "Messages" }, messages);
  const [status, problem] = [h("span"), h("div")];
  const toEnd = () => (scroller.scrollTop = scroller.scrollHeight);

  let shown;
  const draw = () => {
    const { entry, briefing } = details;
    fill(status, standing(entry));
    handBack.hidden = Boolean(entry.closed_by);
    form.showClosed(Boolean(entry.closed_by));
    // Or a selection or the keyboard's focus would be lost at each message.
    if (shown !== (shown = JSON.stringify([entry.address, briefing]))) fill(known, facts(entry, briefing));
  };
  const refresh = async () => {
    const [wasAtEnd, last] = [scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_THE_END_PIXELS, messages.range()[1]];
    await messages.refresh();
    draw();
    if (messages.range()[1] === last) return;
    if (wasAtEnd) toEnd();
    fill($("#announcer"), details.entry.last_text);
  };
  const close = async () => {
    try {
      await fetchJson(`${path}/close`, "POST");
      location.hash = "inbox";
    } catch (error) {
      fill(problem, notice("bad", error.message));
    }
  };
  const handBack = h("button", { class: "button", title: "The bot answers again", onclick: close }, "Hand back");
  const form = replyForm(id, (reply) => fetchJson(`${path}/reply`, "POST", reply), () => refresh().then(toEnd, () => {}));
  const back = h("a", { class: "icon-button", href: "#inbox", "aria-label": "All conversations" }, icon("back"));
  const header = h("header", {}, back, h("h2", {}, personOf(details.entry)), status, handBack);
  draw();
  return Object.assign(h("article", { class: "card handoff" }, header, problem, understood, scroller, form), {
    refresh(inbox) {
      const entry = [...inbox.open, ...inbox.closed].find((each) => each.id === id);
      return JSON.stringify(entry) === JSON.stringify(details.entry) ? draw() : refresh();
    },
    onshown() {
      toEnd();
      // A phone's keyboard would cover what they came to read.
      if (matchMedia("(pointer: fine)").matches) $("textarea", form).focus();
    },
  });
}

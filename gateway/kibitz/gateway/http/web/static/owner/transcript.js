// A conversation, whole: a page of its messages, and buttons for the earlier and the later ones.

import { prose } from "../chat/prose.js";
import { ago, fill, h, icon, notice } from "../dom.js";
import { badge, outcomeBadge, ratingBadge } from "./components.js";

function branch({ branches_from: from }) {
  if (from == null) return null;
  return h("p", { class: "branch" }, from ? `A new branch, from reply ${from}` : "Starts afresh");
}

function entry(message, { agent, actions }) {
  const { number, role, name, user, text, html, turns, attachments } = message;
  const who = { assistant: agent, staff: name || "Staff" }[role] ?? (name || user);
  const ending = (turn) => [
    role !== "assistant" && turn.text && h("p", { class: "said muted" }, turn.text),
    h("footer", {}, outcomeBadge(turn), ratingBadge(turn.rating), actions?.(message, turn)),
  ];
  return h(
    "li",
    { class: `entry ${role}${message.is_abandoned ? " abandoned" : ""}`, "data-number": number },
    turns.map(branch),
    h(
      "header",
      {},
      h("strong", {}, who),
      role === "staff" && badge("staff", "info"),
      message.is_abandoned && badge("branch that was left"),
      h("span", { class: "muted" }, ago(new Date(message.sent_at)), ` · ${number}`),
    ),
    html ? h("div", { class: "prose" }, prose(html)) : h("p", { class: text ? "said" : "muted" }, text || "It has been forgotten."),
    attachments.map((file) => h("p", { class: "attached muted" }, icon("file"), file)),
    turns.map(ending),
    !turns.length && role === "staff" && actions && h("footer", {}, actions(message)),
  );
}

/**
 * `load({ before | after | around })` fetches a page, and `first` is the one to begin with.
 * `actions(message, turn)` gives the buttons under a turn, or under a staff message, which has none.
 * The element's `refresh()` adds what has been said since, and `range()` gives the numbers of its first and last message.
 */
export function transcript(load, first, actions) {
  const shown = new Map();
  const list = h("ol", { class: "entries" });
  const problem = h("div");
  const range = () => [list.firstChild, list.lastChild].map((item) => Number(item?.dataset.number ?? 0));
  const add = ({ agent, messages }) => {
    for (const message of messages) {
      const [data, old] = [JSON.stringify(message), shown.get(message.number)];
      if (old?.data === data) continue;
      const item = entry(message, { agent, actions });
      if (old) old.item.replaceWith(item);
      else list.insertBefore(item, [...list.children].find((each) => Number(each.dataset.number) > message.number) ?? null);
      shown.set(message.number, { data, item, isPending: message.turns.some((turn) => turn.status === "pending") });
    }
  };
  const loadEarlier = async () => {
    const top = list.firstChild;
    const page = await load({ before: range()[0] });
    const y = top.getBoundingClientRect().top;
    add(page);
    earlier.hidden = !page.has_earlier;
    scrollBy(0, top.getBoundingClientRect().top - y);
  };
  const loadLater = async () => {
    // A message whose turn was pending is read again, to show how that ended.
    const pending = [...shown].filter(([, each]) => each.isPending).map(([number]) => number - 1);
    const page = await load({ after: Math.min(range()[1], ...(later.hidden ? pending : [])) });
    add(page);
    later.hidden = !page.has_later;
  };
  const more = (label, hidden, action) => {
    const onclick = () => action().then(() => fill(problem), (error) => fill(problem, notice("bad", error.message)));
    return h("button", { class: "button quiet more", hidden, onclick }, label);
  };
  const earlier = more("Earlier messages", !first.has_earlier, loadEarlier);
  const later = more("Later messages", !first.has_later, loadLater);
  add(first);
  return Object.assign(h("div", { class: "transcript" }, earlier, list, later, problem), { refresh: loadLater, range });
}

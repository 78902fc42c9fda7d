// The conversations that were handed over, live, beside the one that is open.

import { ago, fill, h, notice } from "../dom.js";
import { readLocal, writeLocal } from "../storage.js";
import { fetchJson } from "./api.js";
import { badge, empty, heading } from "./components.js";
import { handoffPane, personOf, standing } from "./inbox-conversation.js";

// The server answers within 15 s. A connection that a change of network has cut gives no error.
const LONGEST_SILENCE_MS = 30000;
const RETRY_MS = 1000;
const MOST_REMEMBERED = 500;

/** The number of the last message that this browser has shown, for each hand-off. */
const seen = () => new Map(JSON.parse(readLocal("inbox.seen") || "[]"));

function markSeen({ id, last_number }) {
  const all = seen();
  all.delete(id);
  writeLocal("inbox.seen", JSON.stringify([...all.set(id, last_number)].slice(-MOST_REMEMBERED)));
}

function row(entry, isOpen, isNew) {
  const by = entry.last_by === null ? "" : `${entry.last_by || "Staff"}: `;
  return h(
    "li",
    {},
    h(
      "a",
      { href: `#inbox=${entry.id}`, "aria-current": isOpen && "true", class: isNew && "new" },
      h("span", { class: "line" }, h("strong", {}, personOf(entry)), isNew && badge("new", "info"), standing(entry)),
      h("span", { class: "preview", dir: "auto" }, by, entry.last_text),
      h("span", { class: "preview muted" }, [entry.agent, entry.address].filter(Boolean).join(" · "), entry.closed_by && [" · ", ago(new Date(entry.changed_at))]),
    ),
  );
}

export async function inboxPage(id) {
  const [list, problem] = [h("nav", { class: "queue", "aria-label": "Conversations" }), h("div")];
  const [first, pane] = await Promise.all([fetchJson("inbox/handoffs"), id && handoffPane(id)]);
  const page = h(
    "div",
    { class: `inbox${id ? " has-open" : ""}` },
    h("div", { class: "stack side" }, heading("Inbox"), problem, list),
    pane || h("div", { class: "card unchosen" }, empty("Choose a conversation to read and answer it.")),
  );
  const leaving = new AbortController();
  let inbox = first;

  const draw = () => {
    const current = [...inbox.open, ...inbox.closed].find((entry) => entry.id === id);
    if (current && !document.hidden) markSeen(current);
    const read = seen();
    const isNew = (entry) => Boolean(entry.waiting_since) && entry.last_number > (read.get(entry.id) ?? -1);
    const group = (title, entries) =>
      entries.length > 0 && [
        h("h2", { class: "label" }, title),
        h("ul", { class: "card" }, entries.map((entry) => row(entry, entry.id === id, isNew(entry)))),
      ];
    const waiting = inbox.open.filter((each) => each.waiting_since).sort((a, b) => new Date(a.waiting_since) - new Date(b.waiting_since));
    const focused = list.contains(document.activeElement) && document.activeElement.hash;
    fill(
      list,
      group("Waiting for you", waiting) || h("div", { class: "card" }, empty("Nobody is waiting. Whoever asks for a person appears here.")),
      inbox.has_more && notice("warning", "More are open. They appear as these are answered or handed back."),
      group("Answered", inbox.open.filter((each) => !each.waiting_since)),
      group("Not answered in time", inbox.closed.filter((each) => each.closed_by === "no_answer")),
      group("Closed", inbox.closed.filter((each) => each.closed_by !== "no_answer")),
    );
    [...list.querySelectorAll("a")].find((link) => link.hash === focused)?.focus({ preventScroll: true });
    document.title = `${waiting.length ? `(${waiting.length}${inbox.has_more ? "+" : ""}) ` : ""}Inbox · Kibitz`;
  };

  const follow = async () => {
    for (let version = inbox.version; page.isConnected; ) {
      try {
        draw();
        const limited = AbortSignal.any([leaving.signal, AbortSignal.timeout(LONGEST_SILENCE_MS)]);
        inbox = await fetchJson(`inbox/handoffs?version=${version}`, "GET", undefined, limited);
        await pane?.refresh?.(inbox);
        version = inbox.version;
        fill(problem);
      } catch (error) {
        // The open conversation has been erased.
        if (error.status === 404) return (location.hash = "inbox");
        if (error.status === 401 || error.status === 403) return location.reload();
        if (!problem.firstChild) fill(problem, notice("warning", `${error.message} Trying again…`));
        version = "";
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  };

  addEventListener("hashchange", () => leaving.abort(), { once: true });
  document.addEventListener("visibilitychange", () => page.isConnected && draw(), { signal: leaving.signal });
  return Object.assign(page, { onshown: () => (follow(), pane?.onshown?.()) });
}

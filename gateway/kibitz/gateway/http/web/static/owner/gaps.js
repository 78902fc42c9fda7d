// What went unanswered or was rated down, and what shoppers wanted in vain.

import { ago, h } from "../dom.js";
import { addressOf, query } from "./address.js";
import { answerDialog } from "./answer-dialog.js";
import { fetchJson } from "./api.js";
import { choice, filterForm, heading, outcomeBadge, plural, ratingBadge } from "./components.js";
import { actionButton, agentChoice, agentNames, downloadButton, topicList } from "./topics.js";

const QUOTED = 240;

function exampleLink({ text, conversation_id: id, number }) {
  return h("a", { href: addressOf(`conversation=${id}`, { at: number }) }, text.length > QUOTED ? `${text.slice(0, QUOTED)}…` : text);
}

function row({ id, agent, times, people, last_at, reasons, examples }, reload) {
  const isWanted = reasons.includes("nothing_fits");
  const draft = isWanted ? { kind: "meaning" } : { wordings: examples.map((each) => each.text) };
  const teach = () => answerDialog({ agent, gap: id, ...draft }).then((kept) => kept && reload());
  const [first, ...others] = examples.map(exampleLink);
  const badges = reasons.map((outcome) => [" ", outcome === "rated_down" ? ratingBadge(-1) : outcomeBadge({ outcome })]);
  const who = people === 1 ? "1 person" : `${people.toLocaleString("en")} people`;
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("strong", {}, first),
      h("p", { class: "muted" }, `${who} · ${plural(times, "time")} · ${agent} · `, ago(new Date(last_at)), !isWanted && badges),
      others.length > 0 && h("ul", {}, others.map((link) => h("li", {}, link))),
    ),
    h(
      "div",
      { class: "buttons" },
      actionButton(isWanted ? "Explain a word" : "Answer", teach, ""),
      actionButton("Dismiss", () => fetchJson(`gaps/${id}`, "DELETE").then(reload)),
    ),
  );
}

export async function gapsPage(_, filters) {
  const nothing = filters.kind === "wanted" ? "Nobody has asked in vain for an item in this period." : "No question has gone unanswered in this period.";
  const [agents, list] = await Promise.all([agentNames(), topicList("gaps", filters, row, nothing)]);
  return [
    heading("Gaps", downloadButton("Export as CSV", `gaps.csv?${query(filters)}`, "gaps.csv")),
    filterForm(
      "gaps",
      filters,
      choice("Show", "kind", [["", "Questions"], ["wanted", "Wanted, and not in the catalog"]]),
      agentChoice(agents),
      choice("Period", "days", [["", "30 days"], ["7", "7 days"], ["90", "90 days"], ["36500", "All time"]]),
      choice("Most", "sort", [["", "People"], ["times", "Times"]]),
    ),
    list,
  ];
}

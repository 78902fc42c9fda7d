// The owner's answers and word meanings.

import { ago, h, notice } from "../dom.js";
import { query } from "./address.js";
import { answerDialog } from "./answer-dialog.js";
import { fetchJson } from "./api.js";
import { badge, filterForm, heading } from "./components.js";
import { actionButton, agentChoice, agentNames, downloadButton, topicList } from "./topics.js";

const LOST = "Its question was a visitor’s message, which has been erased or has expired. Write the question again, and the bot will give this answer.";

function row(answer, reload) {
  const { id, agent, kind, wordings, visitors_wordings: theirs, text, updated_at } = answer;
  const [first, ...others] = wordings.map((each) => [each, theirs.includes(each) && [" ", badge("a visitor’s words")]]);
  const remove = async () => confirm(`Delete this ${kind}?`) && fetchJson(`answers/${id}`, "DELETE").then(reload);
  return h(
    "li",
    {},
    h(
      "div",
      {},
      first ? h("strong", {}, first) : notice("warning", LOST),
      others.length > 0 && h("ul", {}, others.map((each) => h("li", {}, each))),
      h("p", { class: "said" }, kind === "meaning" ? `means ${text}` : text),
      h("p", { class: "muted" }, `${agent} · `, ago(new Date(updated_at))),
    ),
    h("div", { class: "buttons" }, actionButton("Edit", () => answerDialog(answer).then((kept) => kept && reload()), ""), actionButton("Delete", remove)),
  );
}

export async function answersPage(_, filters) {
  const nothing = filters.search ? "No answer has that." : "No answers yet. Write one here, from a gap, or from a conversation.";
  const [agents, list] = await Promise.all([agentNames(), topicList("answers", filters, row, nothing)]);
  const add = () => answerDialog({ agent: filters.agent, agents }).then((kept) => kept && list.reload());
  const search = h("label", { class: "field" }, "Search", h("input", { name: "search", type: "search", maxlength: 200 }));
  return [
    heading("Answers", actionButton("Add", add, "primary"), downloadButton("Export", `answers?${query(filters)}`, "answers.json")),
    filterForm("answers", filters, search, agentChoice(agents)),
    list,
  ];
}

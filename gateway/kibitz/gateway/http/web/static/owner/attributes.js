// A span's attributes: tables, prompts and other long text, and then the rest in a list.

import { h } from "../dom.js";
import { duration } from "./components.js";

const BLOCKS = {
  "kibitz.intent.commands": ["Commands", table],
  "kibitz.intent.items": ["Items named", table],
  "kibitz.intent.understanding": ["Understood", indented],
  "gen_ai.retrieval.query.text": ["Query", verbatim],
  "kibitz.retrieval.constraints": ["Constraints", table],
  "gen_ai.retrieval.documents": ["Found", table],
  "kibitz.retrieval.relaxations": ["What would fit", table],
  "kibitz.retrieval.evidence": ["Evidence", table],
  "kibitz.retrieval.passages": ["Passages", table],
  "kibitz.memory.candidates": ["Memories considered", table],
  "kibitz.memory.texts": ["Memories used", table],
  "gen_ai.input.messages": ["Prompt", messages],
  "gen_ai.output.messages": ["Answer", messages],
  "gen_ai.tool.call.arguments": ["Arguments", verbatim],
  "gen_ai.tool.call.result": ["Result", verbatim],
  "kibitz.code.source": ["Code", verbatim],
  "kibitz.code.output": ["Output", verbatim],
  "exception.message": ["Error", verbatim],
};

function verbatim(text) {
  return h("pre", { tabindex: 0 }, text || h("span", { class: "muted" }, "(empty)"));
}

function indented(json) {
  return verbatim(JSON.stringify(JSON.parse(json), null, 2));
}

function messages(json) {
  return JSON.parse(json).map(({ role, parts }) => h("div", { class: "message" }, h("p", { class: "muted" }, role), verbatim(parts[0].content)));
}

function table(json) {
  const rows = JSON.parse(json);
  const columns = Object.keys(rows[0]);
  const cell = (tag, column, text) => h(tag, { class: typeof rows[0][column] === "number" ? "right" : null }, text);
  const shown = (value) => (typeof value === "boolean" ? (value ? "yes" : "no") : value);
  return h(
    "div",
    { class: "wide", tabindex: 0 },
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, columns.map((column) => cell("th", column, column)))),
      h("tbody", {}, rows.map((row) => h("tr", {}, columns.map((column) => cell("td", column, shown(row[column])))))),
    ),
  );
}

function block(title, draw, text) {
  let body;
  try {
    body = draw(text);
  } catch {
    body = verbatim(text); // It was too long, and has been cut.
  }
  return h("section", { class: draw === table ? null : "long" }, h("h3", { class: "label" }, title), body);
}

export function attributes(span) {
  const all = { ...span.attributes, ...span.content };
  const shown = (name, value) => (name.includes(".time_") ? duration(value * 1000) : [value].flat().join(", "));
  const figures = Object.entries({ began: `after ${duration(span.start_ms)}`, ...all }).filter(([name]) => !(name in BLOCKS));
  return [
    Object.entries(BLOCKS).map(([name, [title, draw]]) => name in all && block(title, draw, all[name])),
    h("dl", { class: "facts" }, figures.map(([name, value]) => [h("dt", {}, name), h("dd", {}, shown(name, value))])),
  ];
}

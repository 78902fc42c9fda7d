// Spans as bars on one axis of time. Each opens to show its attributes: tables, long text, and then the rest.

import { fill, h, icon } from "../dom.js";
import { duration } from "./components.js";

const HUES = { state: 250, dialogue: 160, intent: 305, retrieval: 75, response: 205, "memory-sleep": 345, "tag-interpreter": 125, "code-exec": 50, "plugin-host": 280 };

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

function attributes(span) {
  const all = { ...span.attributes, ...span.content };
  const shown = (name, value) => (name.includes(".time_") ? duration(value * 1000) : [value].flat().join(", "));
  const figures = Object.entries({ began: `after ${duration(span.start_ms)}`, ...all }).filter(([name]) => !(name in BLOCKS));
  return [
    Object.entries(BLOCKS).map(([name, [title, draw]]) => name in all && block(title, draw, all[name])),
    h("dl", { class: "facts" }, figures.map(([name, value]) => [h("dt", {}, name), h("dd", {}, shown(name, value))])),
  ];
}

function row(span, whole) {
  const percent = (ms) => `${(100 * ms) / whole}%`;
  const colour = Object.hasOwn(HUES, span.service) ? { "--hue": HUES[span.service] } : { "--chroma": 0.01 };
  const style = { ...colour, "--depth": span.depth, "--start": percent(span.start_ms), "--length": percent(span.duration_ms) };
  const details = h("div", { class: "attributes" });
  const isBad = span.failed || "error.type" in span.attributes;
  return h(
    "details",
    { class: `span ${isBad ? "failed" : ""}`, style, ontoggle: () => fill(details, attributes(span)) },
    h(
      "summary",
      {},
      h(
        "span",
        { class: "title" },
        icon("chevron"),
        h("span", {}, h("span", { class: "name" }, span.name), " ", h("span", { class: "service" }, span.service), span.summary && h("span", { class: "gist" }, span.summary)),
      ),
      h("span", { class: "track" }, h("span", { class: "bar" })),
      h("span", { class: "took" }, duration(span.duration_ms)),
    ),
    details,
  );
}

export function waterfall(spans) {
  const whole = Math.max(...spans.map((span) => span.start_ms + span.duration_ms), 0.1);
  const axis = h("div", { class: "axis", "aria-hidden": "true" }, h("span", {}, ["0", duration(whole / 2), duration(whole)].map((mark) => h("span", {}, mark))));
  return h("div", { id: "waterfall" }, axis, spans.map((span) => row(span, whole)));
}

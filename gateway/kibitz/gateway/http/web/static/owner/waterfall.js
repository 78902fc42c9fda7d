// Spans as bars on one axis of time. Each opens to show its attributes.

import { fill, h, icon } from "../dom.js";
import { attributes } from "./attributes.js";
import { duration } from "./components.js";

const HUES = { state: 250, dialogue: 160, intent: 305, retrieval: 75, response: 205, "memory-sleep": 345, "tag-interpreter": 125, "code-exec": 50, "plugin-host": 280 };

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

// A chart of stacked bars, one for each day. Only the bars are SVG, so that its words keep their size on a phone.

import { h } from "../dom.js";

const GAP = 0.12;

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat());
  return element;
}

export const shortDay = (day) => new Date(day).toLocaleDateString("en", { day: "numeric", month: "short", timeZone: "UTC" });

function roundUp(most) {
  const power = 10 ** Math.floor(Math.log10(most));
  return [1, 2, 4, 6, 8, 10].find((step) => step * power >= most) * power;
}

/** `days` are pairs of a date and its figures. Each of `series` has a figure's `name`, its `label` and its `colour`. */
export function chart(title, days, series, format) {
  const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
  const shown = series.map((each) => ({ ...each, total: sum(days.map(([, figures]) => figures[each.name])) })).filter((each) => each.total);
  const heights = days.map(([, figures]) => sum(shown.map(({ name }) => figures[name])));
  const card = (...parts) => h("figure", { class: "card chart" }, h("figcaption", {}, h("h2", { class: "label" }, title)), parts);
  if (!shown.length) return card(h("p", { class: "muted" }, "None in these days."));

  const most = Math.max(...heights);
  const top = roundUp(most);
  const bar = ([day, figures], x) => {
    const present = shown.filter(({ name }) => figures[name]);
    let y = 1;
    const parts = present.map(({ name, colour }) => {
      const height = figures[name] / top;
      return svg("rect", { x: x + GAP, y: (y -= height), width: 1 - 2 * GAP, height, class: colour });
    });
    const words = [shortDay(day), ...present.map(({ name, label }) => `${label}: ${format(figures[name])}`)];
    return svg("g", {}, svg("title", {}, words.join("\n")), svg("rect", { x, y: 0, width: 1, height: 1, class: "day" }), parts);
  };
  const summary = `${title} by day. The most was ${format(most)}, on ${shortDay(days[heights.indexOf(most)][0])}. The table by day has every figure.`;
  const axis = (kind, ...labels) => h("div", { class: kind, "aria-hidden": "true" }, labels.map((text) => h("span", {}, text)));
  return card(
    h(
      "div",
      { class: "plot" },
      axis("amounts", top.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 2 }), "0"),
      svg("svg", { viewBox: `0 0 ${days.length} 1`, preserveAspectRatio: "none", role: "img", "aria-label": summary }, days.map(bar)),
      axis("dates", shortDay(days[0][0]), shortDay(days.at(-1)[0])),
    ),
    h("ul", { class: "legend" }, shown.map(({ label, colour, total }) => h("li", { class: colour }, `${label} `, h("strong", {}, format(total))))),
  );
}

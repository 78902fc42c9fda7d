// Tiles with the queue, the services that are up, and today's spending.

import { h } from "../dom.js";
import { fetchJson } from "./api.js";
import { count, duration, live, plural, tokens } from "./components.js";

function tile(label, draw, path) {
  const figures = (data) => {
    const { figure, note, share, isBad } = draw(data);
    return [
      h("p", { class: `figure ${isBad ? "alarming" : ""}` }, figure),
      share != null && h("div", { class: `share ${share < 0.8 ? "good" : isBad ? "bad" : "warning"}`, style: { "--share": `${share * 100}%` } }),
      h("p", { class: "muted" }, note),
    ];
  };
  return h("section", { class: "card tile" }, h("h2", { class: "label" }, label), live(h("div"), () => fetchJson(path), figures));
}

function queue({ pending, waiting, running, oldest_seconds, limit }) {
  const note = `${count(waiting)} waiting, ${count(running)} running, oldest ${duration(oldest_seconds * 1000)}`;
  return { figure: count(pending), note: pending ? note : "Nothing is waiting", isBad: pending >= limit };
}

function services({ services: all }) {
  const names = Object.keys(all);
  const down = names.filter((name) => !all[name].length);
  const processes = new Set(Object.values(all).flat().map((replica) => replica.id)).size;
  const note = down.length ? `Down: ${down.join(", ")}` : `In ${processes === 1 ? "one process" : `${processes} processes`}`;
  return { figure: `${names.length - down.length} of ${names.length}`, note, isBad: down.length > 0 };
}

const spent = (used, limit, otherwise) => ({
  figure: count(used),
  note: limit ? `of ${count(limit)} a day` : otherwise,
  share: limit && used / limit,
  isBad: limit && used >= limit,
});

export function tiles() {
  const inAndOut = (usage) => `${count(usage.input_tokens)} in, ${count(usage.output_tokens)} out`;
  const left = (seconds) => `Resets in ${plural(Math.ceil(seconds / 3600), "hour")}`;
  return h(
    "div",
    { class: "tiles" },
    tile("Queue", queue, "queue"),
    tile("Services up", services, "services"),
    tile("Tokens today", (day) => spent(tokens(day.usage), day.token_limit, inAndOut(day.usage)), "spending"),
    tile("Model calls today", (day) => spent(day.usage.model_calls, day.call_limit, left(day.seconds_left)), "spending"),
  );
}

// Which replicas are alive.

import { ago, h } from "../dom.js";
import { fetchJson } from "./api.js";
import { badge, heading, live } from "./components.js";
import { tiles } from "./tiles.js";

function row([name, replicas]) {
  const replica = ({ id, host, started_at }) =>
    h("p", {}, h("code", {}, id), h("span", { class: "muted" }, ` on ${host}, started `, ago(new Date(started_at))));
  return h(
    "tr",
    {},
    h("th", { scope: "row" }, name),
    h("td", {}, replicas.length ? badge(`${replicas.length} up`, "good") : badge("down", "bad")),
    h("td", {}, replicas.length ? replicas.map(replica) : h("span", { class: "muted" }, "None answers.")),
  );
}

function table({ services }) {
  const head = h("tr", {}, ["Service", "State", "Replicas"].map((name) => h("th", { scope: "col" }, name)));
  return h("table", { class: "services" }, h("thead", {}, head), h("tbody", {}, Object.entries(services).map(row)));
}

export async function servicesPage() {
  const load = () => fetchJson("services");
  const replicas = live(h("div", { class: "card" }), load, table, await load());
  return [heading("Services"), tiles(), replicas];
}

// Tells the server which of a reply's links was opened. The browser follows the link itself, whatever the server says.

import { call } from "./api.js";
import { webAddress } from "./products.js";

const MIDDLE_BUTTON = 1;

function linksOf({ items = [], citations = [], basket }) {
  const products = [...items, ...(basket?.lines ?? []).map((line) => line.item)];
  return [
    [basket?.link, { kind: "cart" }],
    ...products.map(({ link, id }) => [link, { kind: "product", target: id }]),
    ...citations.map(({ link, number }) => [link, { kind: "citation", target: String(number) }]),
  ];
}

/** `reply` gives the turn, with the items, citations or basket that `element` shows of it. */
export function countClicks(element, reply) {
  const count = ({ target, button }) => {
    const { href } = target.closest("a[href]") ?? {};
    const data = reply();
    if (!href || !data.turn || button > MIDDLE_BUTTON) return;
    const [, json] = linksOf(data).find(([link]) => webAddress(link)?.href === href) ?? [];
    // Like a beacon it outlives the page, and unlike one it can carry the visitor's token.
    if (json) call("POST", `turns/${data.turn}/clicks`, { json, keepalive: true }).catch(() => {});
  };
  for (const type of ["click", "auxclick"]) element.addEventListener(type, count, { capture: true });
}

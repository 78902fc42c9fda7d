// What the page and the widget that frames it tell each other. Only a site that the owner lists can be that parent.

import { readLocal, writeLocal } from "../storage.js";

const isFramed = parent !== window;
// Never from a plain link, with which a stranger could hand out an identity that they hold too.
const keptBySite = new URLSearchParams(isFramed ? location.hash.slice(1) : "");

export const showWidget = () => parent.postMessage({ open: true }, "*");
export const closeWidget = () => parent.postMessage({ open: false }, "*");

export const readValue = (name) => readLocal(name) ?? keptBySite.get(name);

/** Some browsers give a frame no storage. The site then keeps the value, or each of its pages would start afresh. */
export function saveValue(name, value) {
  keptBySite.delete(name);
  if (!writeLocal(name, value) && isFramed) parent.postMessage({ keep: [name, value] }, "*");
}

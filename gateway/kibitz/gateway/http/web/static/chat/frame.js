// What the page and the widget that frames it tell each other. Only a site that the owner lists can be that parent.

import { readLocal, writeLocal } from "../storage.js";

const isFramed = parent !== window;
// Never from a plain link, with which a stranger could hand out an identity that they hold too.
const keptBySite = new URLSearchParams(isFramed ? location.hash.slice(1) : "");

export const awaitsIdentity = keptBySite.has("signed");

/** The widget has loaded it unasked, to learn whether staff have replied. */
export const startsClosed = keptBySite.has("closed");

let isClosed = startsClosed;
const sight = new EventTarget();
const sightChanged = () => sight.dispatchEvent(new Event("change"));
document.addEventListener("visibilitychange", sightChanged);
addEventListener("message", ({ source, data }) => {
  if (!isFramed || source !== parent || typeof data?.isClosed !== "boolean") return;
  isClosed = data.isClosed;
  sightChanged();
});

export const isInSight = () => !isClosed && !document.hidden;
export const onSightChange = (listener, options) => sight.addEventListener("change", listener, options);
export const reportStaff = (staff) => isFramed && parent.postMessage({ staff }, "*");

export const showWidget = () => parent.postMessage({ open: true }, "*");
const hideWidget = () => parent.postMessage({ open: false }, "*");

// A widget that fills the screen has an entry in the history, so that Back closes it. The entry is this frame's own:
// the site's address and state stay as they are, and its router hears of nothing.
let lengthWithEntry = 0;

/** Not if the site has since added an entry, which going back would undo. */
const canGoBack = () => history.state?.isOpen && history.length === lengthWithEntry;

const reportEntry = () => parent.postMessage({ isOnEntry: Boolean(canGoBack()) }, "*");

export function closeOnBack() {
  addEventListener("message", ({ source, data }) => {
    if (source !== parent || !data.fillsScreen || history.state?.isOpen) return;
    history.pushState({ isOpen: true }, "");
    lengthWithEntry = history.length;
    reportEntry();
  });
  addEventListener("popstate", ({ state }) => {
    document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
    reportEntry();
    (state?.isOpen ? showWidget : hideWidget)();
  });
}

export const closeWidget = () => (canGoBack() ? history.back() : hideWidget());

/** Handles a click on a link for the site's window. The entry goes first, or Back would later stop at it for nothing. */
export function leaveWidget(event) {
  if (!canGoBack() || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { href } = event.currentTarget;
  addEventListener("popstate", () => (top.location = href), { once: true });
  history.back();
}

let prefix = "";

/** A customer's values are apart from the browser's own, and from other customers'. */
export const keepValuesFor = (customer) => (prefix = `${customer}.`);

export const readValue = (name) => readLocal(prefix + name) ?? keptBySite.get(prefix + name);

/** Some browsers give a frame no storage. The site then keeps the value, or each of its pages would start afresh. */
export function saveValue(name, value) {
  name = prefix + name;
  keptBySite.delete(name);
  if (!writeLocal(name, value) && isFramed) parent.postMessage({ keep: [name, value] }, "*");
}

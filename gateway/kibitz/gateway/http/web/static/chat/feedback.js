// Telling the person that something is loading, has happened or has gone wrong.

import { $, h, icon, notice } from "../dom.js";
import { t } from "./i18n.js";

export const button = (style, label, onclick, symbol) =>
  h("button", { type: "button", class: `button ${style}`, onclick }, symbol && icon(symbol), label);

export const loading = () =>
  h(
    "div",
    { role: "status", "aria-label": t("Loading") },
    [1, 2, 3].map(() => h("div", { class: "skeleton" })),
  );

export const errorNotice = (message, again) => notice("bad", message, again && button("", t("Try again"), again, "retry"));
export const warning = (message) => notice("warning", message);

/** For screen readers, which would stumble over a reply that is read out as it grows. */
export function announce(text) {
  $("#announcer").replaceChildren(h("p", {}, text));
}

// Modal dialogs. The browser traps the focus in them, and gives it back afterwards.

import { $, fill, h, iconButton } from "../dom.js";
import { button, errorNotice } from "./feedback.js";
import { t } from "./i18n.js";

/** `kind` is "sheet" for a tall one at the side, or "question". */
export function openDialog(kind, title, ...content) {
  const dialog = h(
    "dialog",
    { class: kind, "aria-label": title, closedby: "any", onclose: () => closed(dialog) },
    h(
      "header",
      {},
      h("h2", {}, title),
      iconButton("close", t("Close"), () => dialog.close()),
    ),
    content,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

function closed(dialog) {
  dialog.remove();
  // The button that opened it may have gone with what it deleted.
  if (document.activeElement === document.body) ($("dialog button") ?? $(".scroller"))?.focus();
}

/** A form that is disabled while `action` runs, and shows its error. */
export function actionForm(action, ...content) {
  const errorSlot = h("div");
  const fields = h("fieldset", {}, content);
  const submit = async (event) => {
    event.preventDefault();
    const focused = document.activeElement;
    fields.disabled = true;
    const error = await action().then(
      () => null,
      (failure) => failure,
    );
    fields.disabled = false;
    fill(errorSlot, error && errorNotice(error.message));
    if (error) focused.focus();
  };
  return h("form", { onsubmit: submit }, fields, errorSlot);
}

export function confirmThen(question, consequence, verb, action) {
  const proceed = async () => {
    await action();
    dialog.close();
  };
  const choices = h(
    "div",
    { class: "choices" },
    button("", t("Cancel"), () => dialog.close()),
    h("button", { class: "button destroy" }, verb),
  );
  const dialog = openDialog(
    "question",
    question,
    actionForm(proceed, h("p", { class: "muted" }, consequence), choices),
  );
}

/** A labelled switch that goes back, and says why, if `change` fails. */
export function switchRow(title, description, checked, change) {
  const errorSlot = h("div");
  const input = h("input", { type: "checkbox", role: "switch", checked });
  input.onchange = async () => {
    fill(errorSlot);
    try {
      await change(input.checked);
    } catch (error) {
      input.checked = !input.checked;
      fill(errorSlot, errorNotice(error.message));
    }
  };
  const words = h("span", {}, h("strong", {}, title), h("span", { class: "muted" }, description));
  return [h("label", { class: "switch-row" }, words, input), errorSlot];
}

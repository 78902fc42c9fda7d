// A key opens the private agents and, if it is an admin's, the owner's pages. It lasts as long as the tab.

import { h } from "../dom.js";
import { writeSession } from "../storage.js";
import { fetchConfig } from "./api.js";
import { actionForm, openDialog } from "./dialogs.js";
import { t } from "./i18n.js";

export function askForKey() {
  const input = h("input", {
    type: "password",
    required: true,
    autofocus: true,
    autocomplete: "current-password",
    pattern: "\\s*[!-~]+\\s*",
  });
  const tryKey = async () => {
    await fetchConfig(input.value.trim()).catch((error) => {
      throw error.code === "invalid_api_key" ? new Error(t("That key is not right.")) : error;
    });
    useKey(input.value.trim());
  };
  const choices = h("div", { class: "choices" }, h("button", { class: "button primary" }, t("Continue")));
  openDialog(
    "question",
    t("Enter a key"),
    actionForm(tryKey, h("label", { class: "field" }, t("Key"), input), choices),
  );
}

export const dropKey = () => useKey("");

function useKey(key) {
  writeSession("key", key);
  location.reload();
}

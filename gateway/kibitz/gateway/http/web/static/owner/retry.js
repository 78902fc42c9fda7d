// The button that retries a failed turn, or the link to its retry.

import { h, icon } from "../dom.js";
import { fetchJson } from "./api.js";
import { notice } from "./components.js";

export function retryControl(turn) {
  if (turn.retry_id) return h("a", { class: "button quiet", href: `#turn=${turn.retry_id}` }, "See the retry");
  let failure;
  const retry = async ({ currentTarget: button }) => {
    button.disabled = true;
    failure?.remove();
    try {
      location.hash = `turn=${(await fetchJson(`turns/${turn.id}/retry`, "POST")).id}`;
    } catch (error) {
      button.disabled = false;
      button.parentElement.after((failure = notice("bad", error.message)));
    }
  };
  return h("button", { class: "button", onclick: retry }, icon("retry"), "Retry");
}

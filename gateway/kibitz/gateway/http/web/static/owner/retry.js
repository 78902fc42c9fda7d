// The way from a failed turn to its second try.

import { h, icon } from "../dom.js";
import { ask } from "./api.js";
import { notice } from "./parts.js";

export function retryControl(turn) {
  if (turn.retry_id) return h("a", { class: "button quiet", href: `#turn=${turn.retry_id}` }, "See the retry");
  let refusal;
  const retry = async ({ currentTarget: button }) => {
    button.disabled = true;
    refusal?.remove();
    try {
      location.hash = `turn=${(await ask(`turns/${turn.id}/retry`, "POST")).id}`;
    } catch (error) {
      button.disabled = false;
      button.parentElement.after((refusal = notice("bad", error.message)));
    }
  };
  return h("button", { class: "button", onclick: retry }, icon("retry"), "Retry");
}

// Keeps the answer to a question, or what a word means.
// A draft is { agent, wordings: [question], text }, with where it comes from: `turn`, `conversation` or `gap`.
// With a `route`, it is sent there.

import { fill, h, notice } from "../dom.js";
import { fetchJson } from "./api.js";

const KINDS = {
  answer: ["Answer a question", "The question, one wording to a line", "The answer", "Anyone who asks this, in these words or others, gets the answer as it is written. Markdown works."],
  meaning: ["Say what a word means", "The word, one form to a line", "What it means", "Write the meaning as the catalog or the documents do: “runners” means sneakers."],
};

const save = ({ route = "answers", ...draft }) => (draft.id ? fetchJson(`${route}/${draft.id}`, "PUT", draft) : fetchJson(route, "POST", draft));

/** Keeps it with no further click, unless it is refused: then the dialog says why. Resolves as `answerDialog` does. */
export const keepAnswer = (draft) => save(draft).catch((error) => answerDialog(draft, error));

/** Resolves to what was kept, or to null. With `agents` and no `agent`, it asks which. */
export function answerDialog({ agents, ...draft }, refusal) {
  const typed = { answer: ["", ""], meaning: ["", ""] };
  let kind = draft.kind ?? "answer";
  let kept = null;
  typed[kind] = [(draft.wordings ?? []).map((each) => each.replace(/\s+/g, " ")).join("\n"), draft.text ?? ""];
  const agent = !draft.agent && h("select", {}, agents.map((name) => h("option", {}, name)));
  const [fields, problem] = [h("div", { class: "stack" }), h("div")];
  const impersonal = h("input", { type: "checkbox" });
  const quotesVisitor = draft.visitors_wordings?.length || (draft.wordings && (draft.turn || draft.conversation || draft.gap));
  const vouch = h("label", { class: "check", hidden: !quotesVisitor }, impersonal, "Nothing here is personal. Keep it when the visitor’s message is erased or expires.");
  const refuse = (error) => {
    fill(problem, notice("bad", error.message));
    if (error.code === "personal_details") vouch.hidden = false;
  };
  const draw = () => {
    const [, asked, given, about] = KINDS[kind];
    const field = (label, at, rows) => {
      const oninput = ({ target }) => (typed[kind][at] = target.value);
      return h("label", { class: "field" }, label, h("textarea", { rows, required: true, oninput }, typed[kind][at]));
    };
    fill(fields, field(asked, 0, 3), field(given, 1, kind === "answer" ? 6 : 1), h("p", { class: "muted footnote" }, about));
  };
  const submit = async (event) => {
    event.preventDefault();
    const [wordings, text] = typed[kind];
    keep.disabled = true;
    await save({ ...draft, agent: draft.agent || agent.value, kind, wordings: wordings.split("\n"), text, is_impersonal: impersonal.checked }).then((answer) => {
      kept = answer;
      dialog.close();
    }, refuse);
    keep.disabled = false;
  };
  const tab = (name) => {
    const onchange = () => draw((kind = name));
    return h("label", { class: "check" }, h("input", { type: "radio", name: "kind", checked: name === kind, onchange }), KINDS[name][0]);
  };
  const keep = h("button", { class: "button primary" }, "Keep it");
  const title = draft.id ? "Change it" : "Teach the bot";
  const dialog = h(
    "dialog",
    { class: "card teach", "aria-label": title },
    h(
      "form",
      { class: "stack", onsubmit: submit },
      h("h2", {}, title),
      !draft.id && !draft.route && h("div", { class: "buttons", role: "radiogroup" }, Object.keys(KINDS).map(tab)),
      agent && h("label", { class: "field" }, "Agent", agent),
      fields,
      problem,
      vouch,
      h("div", { class: "buttons end" }, h("button", { type: "button", class: "button quiet", onclick: () => dialog.close() }, "Cancel"), keep),
    ),
  );
  draw();
  if (refusal) refuse(refusal);
  document.body.append(dialog);
  dialog.showModal();
  fields.querySelectorAll("textarea")[typed[kind][0] ? 1 : 0].focus();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(kept);
    });
  });
}

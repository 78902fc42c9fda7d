// The form for a staff reply. Its draft and the id that it is sent under last as long as the tab, so a resend posts once.

import { newId } from "../chat/navigation.js";
import { fill, h, notice } from "../dom.js";
import { readLocal, readSession, writeLocal, writeSession } from "../storage.js";

export function replyForm(handoff, send, onsent) {
  const key = `inbox.draft.${handoff}`;
  let draft = JSON.parse(readSession(key) || "null") ?? { id: newId(), text: "" };
  const keep = (text) => {
    draft = { id: newId(), text };
    writeSession(key, text && JSON.stringify(draft));
  };
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || !matchMedia("(pointer: fine)").matches) return;
    event.preventDefault();
    form.requestSubmit();
  };
  const text = h("textarea", { rows: 3, dir: "auto", "aria-label": "Reply", onkeydown, oninput: () => keep(text.value) }, draft.text);
  const name = h("input", {
    value: readLocal("inbox.name"),
    maxlength: 80,
    required: true,
    autocomplete: "nickname",
    oninput: () => writeLocal("inbox.name", name.value),
  });
  const problem = h("div");
  const onsubmit = async (event) => {
    event.preventDefault();
    if (text.readOnly || !draft.text.trim()) return;
    text.readOnly = true;
    try {
      await send({ ...draft, name: name.value.trim() });
      keep((text.value = ""));
      fill(problem);
      onsent();
    } catch (error) {
      fill(problem, notice("bad", `${error.message} Your reply is still here, and sending it again is safe.`));
    }
    text.readOnly = false;
    text.focus();
  };
  const form = h(
    "form",
    { class: "reply", onsubmit },
    problem,
    text,
    h("div", {}, h("label", { class: "field" }, "Your name", name), h("button", { class: "button primary" }, "Send")),
  );
  const showClosed = (isClosed) => (text.placeholder = isClosed ? "A reply takes the conversation over from the bot again" : "Write a reply");
  return Object.assign(form, { showClosed });
}

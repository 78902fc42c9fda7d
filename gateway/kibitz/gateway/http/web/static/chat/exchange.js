// A message and its reply: pending, replied, cancelled or failed.

import { fill, h, icon } from "../dom.js";
import { cards, foldReasons } from "./cards.js";
import { countClicks } from "./clicks.js";
import { button, errorNotice, warning } from "./feedback.js";
import { downloadChip, storedFile } from "./files.js";
import { copyButton, endOfRun, prose, sources } from "./prose.js";
import { ratingControls } from "./rating.js";
import { t } from "./i18n.js";

export class Exchange {
  element = h("article", { class: "exchange" });
  #said = h("div", { class: "said" });
  #reply = h("div", { class: "reply" });
  #text = h("div", { class: "prose" });
  #openBlocks = [];

  constructor(conversation, data) {
    this.conversation = conversation;
    countClicks(this.#reply, () => this.data);
    if (data.message) {
      fill(
        this.#said,
        h("h2", { class: "offscreen" }, t("You said")),
        data.attachments.map(storedFile),
        h("p", { dir: "auto" }, data.message),
      );
      fill(
        this.element,
        this.#said,
        h("div", { class: "answer" }, icon("mark"), h("h2", { class: "offscreen" }, t("Reply")), this.#reply),
      );
    }
    this.show(data);
  }

  get spoken() {
    if (this.data.status === "cancelled") return t("Stopped");
    const blocks = this.#text.querySelectorAll(":scope > :not(.reasons), .reasons > p");
    const answers = this.data.quick_replies?.join(", ");
    const texts = Array.from(blocks, (block) => block.textContent);
    return [...texts, ...(answers ? [`${t("Suggested answers")}: ${answers}`] : [])].join("\n");
  }

  show(data) {
    this.data = data;
    // A quiet turn's message is for staff, and has no reply of the bot's.
    this.element.classList.toggle("quiet", Boolean(data.in_handoff && !data.text));
    Object.assign(this.element.dataset, { status: data.status, at: data.at ?? 0 });
    if (!data.message) fill(this.element, h("p", { class: "forgotten" }, t("Forgotten")));
    else fill(this.#reply, this.#parts(data));
  }

  draft({ restart, settled, open }) {
    if (restart) fill(this.#text);
    this.#openBlocks.forEach((block) => block.remove());
    this.#openBlocks = prose(open);
    this.#text.append(...prose(settled), ...this.#openBlocks);
  }

  reconnecting(milliseconds) {
    fill(this.#reply, this.#text, h("p", { class: "aside", role: "status" }, t("Reconnecting…")));
    return new Promise((resolve) => setTimeout(resolve, milliseconds));
  }

  /** The message, or the request for its reply, was not accepted. */
  refused(message, again) {
    this.element.dataset.status = "refused";
    this.refusal = message;
    fill(this.#reply, errorNotice(message, again));
  }

  #parts(data) {
    if (data.status === "pending") {
      return [
        this.#text,
        h("div", { class: "writing", role: "img", "aria-label": t("Writing a reply") }, h("i"), h("i"), h("i")),
      ];
    }
    if (data.status === "cancelled") {
      const again = () => {
        fill(this.#text);
        this.conversation.retry(this);
      };
      return [
        fill(this.#text, prose(data.html)),
        h("p", { class: "aside stopped" }, t("Stopped"), button("quiet", t("Try again"), again, "retry")),
      ];
    }
    const notices = data.notices.map(warning);
    if (data.status === "failed") {
      fill(this.#text);
      return [
        errorNotice(data.text || t("That did not work."), () => this.conversation.retry(this)),
        notices,
        this.#actions(data),
      ];
    }
    fill(this.#text, prose(data.html));
    foldReasons(this.#text, this.conversation.agent);
    const files = data.download ? [downloadChip(data.download)] : [];
    for (const file of data.files.toReversed()) {
      const run = endOfRun(this.#text, data.programs[file.id]);
      if (run) run.after(h("div", { class: "files" }, storedFile(file)));
      else files.unshift(storedFile(file));
    }
    const rating = data.turn && data.text && !data.in_handoff ? ratingControls(data) : {};
    return [
      this.#text,
      files.length > 0 && h("div", { class: "files" }, files),
      data.items.length > 0 && cards(data, this.conversation),
      data.citations.length > 0 && sources(data.citations, this.#text),
      notices,
      data.quick_replies.length > 0
        ? this.#quickReplies(data.quick_replies)
        : data.basket?.lines.length > 0 && this.conversation.basket.summary(data.basket),
      this.#actions(data, rating.thumbs),
      rating.panel,
    ];
  }

  #quickReplies(answers) {
    return h(
      "div",
      { class: "quick-replies", role: "group", "aria-label": t("Suggested answers") },
      answers.map((answer) => button("", answer, () => this.conversation.press(answer, { kind: "answer" }))),
    );
  }

  #actions({ status, text, turn, items }, thumbs) {
    const { conversation } = this;
    const more = () => conversation.press(t("Show me more"), { kind: "more" });
    return h(
      "div",
      { class: "actions" },
      items.length > 0 && button("more", t("Show me more"), more, "plus"),
      status === "replied" && copyButton(t("Copy the reply"), () => text),
      thumbs,
      conversation.config.is_owner &&
        turn &&
        h("a", { class: "button quiet", href: `owner#turn=${turn}` }, icon("trace"), t("Trace")),
    );
  }
}

// A conversation's hand-off: staff's messages among the exchanges, and the line that says who is answering.

import { fill, h, icon } from "../dom.js";
import { announce, button } from "./feedback.js";
import { StaffFeed, awaitedChat } from "./staff_feed.js";
import { navigate } from "./navigation.js";
import { t } from "./i18n.js";

const ADDRESS = /(https?:\/\/[^\s<>"]*[^\s<>".,;:!?)])/;

const linked = (text) =>
  text.split(ADDRESS).map((part, n) => (n % 2 ? h("a", { href: part, target: "_blank", rel: "noopener noreferrer" }, part) : part));

const speaker = ({ name }) => (name ? t("{}, from our staff", name) : t("A person from our staff"));

function entry(message) {
  if (message.is_notice) return h("p", { class: "handoff-notice" }, message.text);
  return h(
    "article",
    { class: "staff-reply" },
    h("h2", {}, icon("person"), speaker(message)),
    h("p", { dir: "auto" }, linked(message.text)),
  );
}

export class Staff {
  element = h("div", { class: "handoff", role: "status" });
  #own = h("div");
  #elsewhere = h("div");
  #entries = new Map();
  #stage = "none";

  constructor(conversation, thread, scroller, signal) {
    Object.assign(this, { conversation, thread, scroller });
    fill(this.element, this.#elsewhere, this.#own);
    this.feed = new StaffFeed(() => conversation.address, signal, (news) => this.#show(news));
    const awaited = awaitedChat();
    if (awaited && awaited.chat !== conversation.chat) this.#watchElsewhere(awaited, signal);
  }

  /** Puts each message before the first exchange that is newer. One that is older than the thread's start waits. */
  place() {
    const exchanges = [...this.thread.querySelectorAll(".exchange")];
    const timeOf = (exchange) => Number(exchange.dataset.at);
    const isCut = this.thread.querySelector(".earlier");
    let at = 0;
    for (const [message, element] of this.#entries) {
      // Their numbers give their order, whatever the clocks of two replicas say.
      at = Math.max(at, message.at);
      const next = exchanges.find((each) => timeOf(each) > at) ?? null;
      if (!exchanges.length || (isCut && next === exchanges[0])) element.remove();
      else if (!element.parentNode) this.thread.insertBefore(element, next);
    }
  }

  #show({ stage, messages }) {
    for (const message of messages) this.#entries.set(message, entry(message));
    this.place();
    const last = messages.at(-1);
    if (last && this.#entries.get(last) === this.thread.lastElementChild) {
      this.scroller.follow(this.#entries.get(last));
      announce(last.is_notice ? last.text : `${speaker(last)}: ${last.text}`);
    }
    if (stage === this.#stage) return;
    this.#stage = stage;
    const words = { waiting: t("Waiting for a person"), talking: t("You are talking to a person") }[stage];
    const label = this.conversation.agent.way_back;
    const goBack = () => this.conversation.press(label, { kind: "answer" });
    fill(this.#own, words && [icon("person"), h("p", {}, words), button("", label, goBack)]);
  }

  /** They have asked for a person, and gone on to another conversation. */
  #watchElsewhere(address, signal) {
    const onnews = () => {
      if (!feed.unread || this.#elsewhere.firstChild) return;
      const open = button("", t("Read it"), () => navigate(address.agent, address.chat));
      fill(this.#elsewhere, icon("person"), h("p", {}, t("A person has replied in another conversation")), open);
    };
    const feed = new StaffFeed(() => address, signal, onnews, { isOnScreen: false });
    feed.listen();
  }
}

// One conversation: its history, new messages, and the replies to them.

import { fill, h, icon } from "../dom.js";
import { call, events, get } from "./api.js";
import { markCards } from "./cards.js";
import { chips } from "./chips.js";
import { Composer } from "./composer.js";
import { Exchange } from "./exchange.js";
import { announce, button, loading, problem } from "./feedback.js";
import { newId, settle } from "./place.js";
import { Scroller } from "./scroller.js";
import { t } from "./words.js";

const LONGEST_WAIT_MS = 15000;
const PASSING_FAULTS = ["unavailable", "deadline_exceeded", "rate_limited"];

export class Conversation {
  #thread = h("div", { class: "thread" });
  #scroller = new Scroller(this.#thread);
  #chips = h("div", { class: "understood" });
  #leaving = new AbortController();
  #pending = new Set();
  #understood = null;

  constructor(offer, agent, chat, onchange) {
    Object.assign(this, { offer, agent, onchange, isNew: !chat, chat: chat || newId() });
    this.composer = new Composer(this);
    this.elements = [this.#scroller.element, h("div", { class: "dock" }, this.#chips, this.composer.element)];
  }

  get address() {
    return { agent: this.agent.name, chat: this.chat };
  }

  async open() {
    this.composer.focus();
    if (this.isNew) return this.#welcome();
    fill(this.#thread, loading());
    try {
      const { exchanges, before } = await get("chat", this.address);
      if (!before && !exchanges.some((each) => each.message)) return this.#startAfresh();
      const shown = exchanges.map((each) => new Exchange(this, each));
      fill(this.#thread, before && this.#earlier(before), shown.map((each) => each.element));
      this.#scroller.follow(shown.at(-1)?.element);
      this.#note(exchanges.findLast((each) => each.understood)?.understood);
      shown.filter((each) => each.data.status === "pending").forEach((each) => this.#await(each));
    } catch (error) {
      fill(this.#thread, problem(error.message, () => this.open()));
    }
  }

  leave() {
    this.#leaving.abort();
  }

  /** Calls `onstored` once the server has the message. */
  say(text, { files = [], press, onstored } = {}) {
    if (this.isNew) fill(this.#thread);
    this.isNew = false;
    settle(this.agent.name, this.chat);
    const exchange = new Exchange(this, { status: "pending", message: text, attachments: files });
    this.#thread.append(exchange.element);
    this.#scroller.follow(exchange.element);
    // Sending the same id again does nothing twice.
    const json = { ...this.address, id: newId(), text, press, files: files.map((file) => file.id) };
    this.#await(exchange, ["POST", "messages", json], onstored);
  }

  press(text, press) {
    this.say(text, { press });
    this.composer.focus();
  }

  retry(exchange) {
    this.#await(exchange, ["POST", `turns/${exchange.data.turn}/retry`]);
    this.composer.focus();
  }

  async stop() {
    for (const exchange of [...this.#pending].reverse()) {
      if (exchange.data.turn) await call("POST", `turns/${exchange.data.turn}/stop`);
    }
  }

  async #await(exchange, request, onstored) {
    const send = (method, path, json) => call(method, path, { json, signal: this.#leaving.signal });
    if (request) exchange.show({ ...exchange.data, status: "pending", turn: "" });
    this.#pending.add(exchange);
    this.composer.busy = true;
    try {
      for (let wait = 500; exchange.data.status === "pending"; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
        try {
          const response = await send(...(exchange.data.turn ? ["GET", `turns/${exchange.data.turn}`] : request));
          onstored?.();
          this.onchange();
          for await (const [name, data] of events(response)) name === "draft" ? exchange.draft(data) : exchange.show(data);
        } catch (error) {
          if (this.#leaving.signal.aborted) return;
          if (!exchange.data.turn || !PASSING_FAULTS.includes(error.code)) throw error;
        }
        if (exchange.data.status === "pending") await exchange.reconnecting(wait);
      }
      this.#note(exchange.data.understood);
      announce(exchange.spoken);
    } catch (error) {
      exchange.refused(error.message, () => this.#await(exchange, request, onstored));
    } finally {
      this.#pending.delete(exchange);
      this.composer.busy = this.#pending.size > 0;
    }
  }

  #note(understood) {
    this.#understood = understood ?? this.#understood;
    if (!this.#understood) return;
    fill(this.#chips, chips(this.#understood, this));
    markCards(this.#thread, this.#understood);
  }

  #earlier(before) {
    const load = async () => {
      fill(slot, loading());
      try {
        const page = await get("chat", { ...this.address, before });
        const shown = page.exchanges.map((each) => new Exchange(this, each).element);
        this.#scroller.keepingPlace(() => slot.replaceWith(...(page.before ? [this.#earlier(page.before)] : []), ...shown));
        this.#note();
      } catch (error) {
        fill(slot, problem(error.message, load));
      }
    };
    const slot = h("div", { class: "earlier" }, button("quiet", t("Show earlier messages"), load));
    return slot;
  }

  #startAfresh() {
    Object.assign(this, { isNew: true, chat: newId() });
    if (!this.#leaving.signal.aborted) settle(this.agent.name);
    this.#welcome();
  }

  #welcome() {
    const { greeting, samples, has_model } = this.agent;
    const sample = (text) => h("li", {}, h("button", { type: "button", onclick: () => this.press(text) }, h("span", {}, text), icon("send")));
    const hint = t("No language model is connected. Set OPENAI_API_KEY, or OPENAI_BASE_URL and KIBITZ_MODEL, for freer conversation.");
    fill(
      this.#thread,
      h(
        "div",
        { class: "welcome" },
        icon("mark"),
        h("p", { class: "greeting" }, greeting || t("How can I help?")),
        samples.length > 0 && h("ul", { class: "samples", "aria-label": t("Things to ask") }, samples.slice(0, 6).map(sample)),
        this.offer.is_owner && !has_model && h("p", { class: "hint" }, hint),
      ),
    );
  }
}

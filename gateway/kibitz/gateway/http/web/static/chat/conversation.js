// One conversation: its history, new messages, and the replies to them.

import { fill, h, icon } from "../dom.js";
import { call, events, get } from "./api.js";
import { Basket } from "./basket.js";
import { markCards } from "./cards.js";
import { chips } from "./chips.js";
import { Composer } from "./composer.js";
import { Exchange } from "./exchange.js";
import { announce, button, loading, errorNotice } from "./feedback.js";
import { newId, saveLocation } from "./navigation.js";
import { Scroller } from "./scroller.js";
import { Staff } from "./staff.js";
import { onNews, saidIn, tellOtherTabs } from "./tabs.js";
import { store } from "./uploads.js";
import { t } from "./i18n.js";

const LONGEST_WAIT_MS = 15000;
const TRANSIENT_ERRORS = ["unavailable", "deadline_exceeded", "rate_limited"];

export class Conversation {
  #thread = h("div", { class: "thread" });
  #scroller = new Scroller(this.#thread);
  #chips = h("div", { class: "understood" });
  #leaving = new AbortController();
  #pending = new Set();
  #understood = null;
  #isBehind = false;

  constructor(config, agent, chat, onchange) {
    Object.assign(this, { config, agent, onchange, isNew: !chat, chat: chat || newId() });
    this.composer = new Composer(this);
    this.basket = new Basket(this);
    this.staff = new Staff(this, this.#thread, this.#scroller, this.#leaving.signal);
    const readers = h("p", { class: "readers" }, t("The owner can read this chat, and so can staff once you ask for a person."));
    this.elements = [
      this.#scroller.element,
      h("div", { class: "dock" }, this.#scroller.downButton, this.staff.element, this.#chips, this.composer.element, readers),
    ];
  }

  get address() {
    return { agent: this.agent.name, chat: this.chat };
  }

  async open() {
    this.composer.focus();
    const { signal } = this.#leaving;
    const fallBehind = () => {
      this.#isBehind = !this.isNew;
      this.#catchUp();
    };
    // A card's link opens the shop in another tab, where the conversation goes on.
    onNews((news) => news === saidIn(this.chat) && fallBehind(), { signal });
    addEventListener("pageshow", ({ persisted }) => persisted && fallBehind(), { signal });
    document.addEventListener("visibilitychange", () => this.#catchUp(), { signal });
    await (this.isNew ? this.#welcome() : this.#showHistory());
  }

  /** Or the basket, its link and the quick replies would be those of an earlier turn. */
  async #catchUp() {
    if (!this.#isBehind || document.hidden || this.#pending.size) return;
    this.#isBehind = false;
    this.#understood = null;
    this.basket.expire();
    await this.#showHistory();
  }

  async #showHistory() {
    const slot = h("div", { class: "earlier" });
    fill(this.#thread, slot);
    await this.#load(slot, "");
    if (!this.#thread.querySelector(".earlier, .said")) return this.#startAfresh();
    this.#scroller.follow(this.#thread.lastElementChild);
  }

  leave() {
    this.#leaving.abort();
    this.basket.leave();
  }

  /** Calls `onstored` once the server has the message, and gives the exchange once it has ended. */
  async say(text, { files = [], press, onstored } = {}) {
    if (this.isNew) fill(this.#thread);
    this.isNew = false;
    this.composer.moveDraft();
    saveLocation(this.agent.name, this.chat);
    const exchange = new Exchange(this, { status: "pending", message: text, attachments: files });
    this.#thread.append(exchange.element);
    this.#scroller.follow(exchange.element);
    // Sending the same id again does nothing twice.
    const json = { ...this.address, id: newId(), text, press, files: files.map((file) => file.id) };
    await this.#follow(exchange, ["POST", "messages", json], onstored, files);
    return exchange;
  }

  press(text, press) {
    this.say(text, { press });
    this.composer.focus();
  }

  retry(exchange) {
    this.#follow(exchange, ["POST", `turns/${exchange.data.turn}/retry`]);
    this.composer.focus();
  }

  async stop() {
    for (const exchange of [...this.#pending].reverse()) {
      if (exchange.data.turn) await call("POST", `turns/${exchange.data.turn}/stop`);
    }
  }

  async #follow(exchange, request, onstored, files = [], wasRefused = false) {
    const send = (method, path, json) => call(method, path, { json, signal: this.#leaving.signal });
    if (request) exchange.show({ ...exchange.data, status: "pending", turn: "" });
    this.#pending.add(exchange);
    this.composer.busy = true;
    try {
      // The server deletes the files of a message that it refuses.
      if (wasRefused) for (const file of files) await store(this.address, file.original);
      for (let wait = 500; exchange.data.status === "pending"; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
        try {
          const response = await send(...(exchange.data.turn ? ["GET", `turns/${exchange.data.turn}`] : request));
          onstored?.();
          this.onchange();
          for await (const [name, data] of events(response))
            name === "draft" ? exchange.draft(data) : exchange.show(data);
        } catch (error) {
          if (this.#leaving.signal.aborted) return;
          if (!exchange.data.turn || !TRANSIENT_ERRORS.includes(error.code)) throw error;
        }
        if (exchange.data.status === "pending") await exchange.reconnecting(wait);
      }
      // A command, which is no turn, may have erased the hand-off.
      if (exchange.data.in_handoff || (!exchange.data.turn && this.staff.feed.isListening)) this.staff.feed.listen();
      if (exchange.data.basket) this.basket.receive(exchange.data.basket, exchange.data.turn);
      this.#showUnderstood(exchange.data.understood);
      if (request && exchange.data.turn) tellOtherTabs(saidIn(this.chat));
      announce(exchange.spoken);
    } catch (error) {
      exchange.refused(error.message, () => this.#follow(exchange, request, onstored, files, true));
    } finally {
      this.#pending.delete(exchange);
      this.composer.busy = this.#pending.size > 0;
      this.#catchUp();
    }
  }

  #showUnderstood(understood) {
    this.#understood = understood ?? this.#understood;
    if (!this.#understood) return;
    fill(this.#chips, chips(this.#understood, this));
    markCards(this.#thread, this.#understood);
    this.basket.count(this.#understood.units);
  }

  /** Puts a page of the history where `slot` is. */
  async #load(slot, before) {
    fill(slot, loading());
    try {
      const page = await get("chat", { ...this.address, before });
      // The thread has been drawn anew meanwhile.
      if (!slot.parentNode) return;
      const shown = page.exchanges.map((each) => new Exchange(this, each));
      this.#scroller.keepingPlace(() => {
        slot.after(...shown.map((each) => each.element));
        if (page.before)
          fill(
            slot,
            button("quiet", t("Show earlier messages"), () => this.#load(slot, page.before)),
          );
        else slot.remove();
        this.staff.place();
      });
      if (page.staff) this.staff.feed.begin(page.staff);
      this.#showUnderstood(this.#understood ?? page.exchanges.findLast((each) => each.understood)?.understood);
      shown.filter((each) => each.data.status === "pending").forEach((each) => this.#follow(each));
    } catch (error) {
      fill(
        slot,
        errorNotice(error.message, () => this.#load(slot, before)),
      );
    }
  }

  /** For an address whose conversation has been deleted. */
  #startAfresh() {
    Object.assign(this, { isNew: true, chat: newId() });
    this.composer.moveDraft();
    fill(this.#chips);
    if (!this.#leaving.signal.aborted) saveLocation(this.agent.name);
    this.#welcome();
  }

  #welcome() {
    const { greeting, samples, has_model } = this.agent;
    const sample = (text) =>
      h("li", {}, h("button", { type: "button", onclick: () => this.press(text) }, h("span", {}, text), icon("send")));
    const hint = t(
      "No language model is connected. Set OPENAI_API_KEY, or OPENAI_BASE_URL and KIBITZ_MODEL, for freer conversation.",
    );
    fill(
      this.#thread,
      h(
        "div",
        { class: "welcome" },
        icon("mark"),
        h("p", { class: "greeting" }, greeting || t("How can I help?")),
        samples.length > 0 &&
          h("ul", { class: "samples", "aria-label": t("Things to ask") }, samples.slice(0, 6).map(sample)),
        this.config.is_owner && !has_model && h("p", { class: "hint" }, hint),
      ),
    );
  }
}

// The basket: a button with its count, a sheet in which it is changed, and the way to the shop's own cart.

import { $, fill, h, icon, iconButton } from "../dom.js";
import { countClicks } from "./clicks.js";
import { openDialog } from "./dialogs.js";
import { button, errorNotice, loading } from "./feedback.js";
import { leaveWidget } from "./frame.js";
import { heading, picture, price, webAddress } from "./products.js";
import { t } from "./i18n.js";

// Asking for today's prices takes a turn, so a basket that has just come is shown as it is.
const FRESH_MS = 5 * 60000;
// Several taps on + make one turn.
const PAUSE_MS = 600;

const keyOf = ({ item, variant_id }) => JSON.stringify([item.id, variant_id]);
const chosen = ({ options }) => Object.values(options).join(" / ");
const fullName = (line) => (chosen(line) ? `${line.item.name} (${chosen(line)})` : line.item.name);
const unitsText = (units) => (units === 1 ? t("1 item") : t("{} items", units));

export class Basket {
  #count = h("span", { class: "count", "aria-hidden": "true" });
  #body = h("div", { class: "body" });
  #total = h("p", { class: "total", role: "status" });
  #way = h("div");
  #dialog = null;
  #contents = null;
  #turn = "";
  #receivedAt = -Infinity;
  #units = 0;
  /** Quantities that the server does not have yet, by the line's key. */
  #changes = new Map();
  #timer = null;
  #isWaiting = false;
  #error = "";

  constructor(conversation) {
    this.conversation = conversation;
    this.button = iconButton("basket", t("Basket"), () => this.open());
    this.button.classList.add("basket-button");
    this.button.append(this.#count);
    this.count(0);
  }

  count(units) {
    this.#units = units;
    this.button.hidden = !this.conversation.agent.is_shop;
    this.button.ariaLabel = units ? `${t("Basket")}, ${unitsText(units)}` : t("Basket");
    fill(this.#count, units > 0 && units);
    this.#draw();
  }

  receive(contents, turn) {
    this.#turn = turn;
    this.#contents = contents;
    this.#receivedAt = Date.now();
  }

  /** For when it has been changed elsewhere. */
  expire() {
    this.#receivedAt = -Infinity;
    this.#dialog?.close();
  }

  open() {
    this.#error = "";
    this.#dialog = openDialog("sheet basket", t("Basket"), this.#body, h("footer", {}, this.#total, this.#way));
    countClicks(this.#dialog, () => ({ turn: this.#turn, basket: this.#contents }));
    if (this.#units && !this.#isWaiting && Date.now() - this.#receivedAt > FRESH_MS) this.#refresh();
    this.#draw();
  }

  leave() {
    this.#changes.clear();
    this.#dialog?.close();
  }

  /** For under the reply that brought `contents`. */
  summary(contents) {
    const units = contents.lines.reduce((sum, line) => sum + line.quantity, 0);
    return h(
      "div",
      { class: "card basket-summary" },
      h("p", {}, h("strong", {}, contents.total), " ", h("span", { class: "muted" }, unitsText(units))),
      button("", t("View basket"), () => this.open()),
      checkOut(contents.link),
    );
  }

  #refresh() {
    this.#contents = null;
    return this.#ask(t("Show my basket"), { kind: "basket" });
  }

  /** The question about the missing option is asked in the chat. */
  #finish({ item }) {
    this.#dialog.close();
    this.conversation.press(t("Add {} to my basket", item.name), { kind: "accept", item: item.id });
  }

  #change(line, quantity) {
    if (Number.isInteger(quantity)) {
      const allowed = Math.min(Math.max(quantity, 0), this.conversation.config.max_quantity);
      this.#changes.set(keyOf(line), { line, quantity: allowed });
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#sendChanges(), quantity > 0 ? PAUSE_MS : 0);
    }
    this.#draw();
  }

  async #sendChanges() {
    while (this.#changes.size && !this.#isWaiting) {
      const [[key, change]] = this.#changes;
      const { line, quantity } = change;
      const text = quantity ? t("Make that {}", `${quantity} × ${fullName(line)}`) : t("Remove {}", fullName(line));
      await this.#ask(text, { kind: "quantity", item: line.item.id, variant: line.variant_id, quantity });
      if (this.#changes.get(key) === change) this.#changes.delete(key);
      this.#draw();
    }
  }

  async #ask(text, press) {
    this.#isWaiting = true;
    this.#error = "";
    const { data, refusal } = await this.conversation.say(text, { press });
    this.#isWaiting = false;
    if (!data.basket) this.#error = refusal || data.text || t("That did not work.");
    this.#draw();
  }

  #draw() {
    if (!this.#dialog?.open) return;
    const focused = document.activeElement.dataset.control;
    const lines = (this.#units && this.#contents?.lines) || [];
    const isSettled = !this.#isWaiting && !this.#changes.size;
    const { total, link } = lines.length ? this.#contents : {};
    fill(
      this.#body,
      this.#error && errorNotice(this.#error, !this.#contents && (() => this.#refresh())),
      !this.#units && h("p", { class: "empty" }, icon("basket"), t("Your basket is empty.")),
      this.#units > 0 && !this.#contents && !this.#error && loading(),
      lines.length > 0 &&
        h(
          "ul",
          {},
          lines.map((line) => this.#line(line, !webAddress(link))),
        ),
    );
    this.#dialog.ariaBusy = !isSettled;
    if (isSettled) fill(this.#total, total && [h("span", {}, t("Total")), " ", h("strong", {}, total)]);
    // Until the server has every change, the link would fill the cart with the old quantities.
    const waiting = h("button", { class: "button primary", disabled: true }, t("Check out"));
    fill(
      this.#way,
      webAddress(link) && (isSettled ? checkOut(link) : waiting),
      lines.length > 0 && h("p", { class: "aside" }, t("You pay at the shop, which adds any shipping and taxes.")),
    );
    if (focused) ($(`[data-control="${CSS.escape(focused)}"]`, this.#body) ?? $("button", this.#dialog)).focus();
  }

  #line(line, leadsToPage) {
    const { item, needs } = line;
    const quantity = this.#changes.get(keyOf(line))?.quantity ?? line.quantity;
    const page = leadsToPage && item.in_stock && webAddress(item.link);
    const remove = iconButton("trash", t("Remove {}", fullName(line)), () => this.#change(line, 0));
    const needed = needs.join(", ");
    return h(
      "li",
      { class: `line ${quantity && item.in_stock ? "" : "left-out"}` },
      picture(item, this.conversation.agent),
      h("div", { class: "about" }, heading(item), h("p", { class: "muted" }, chosen(line)), price(item)),
      h(
        "div",
        { class: "controls", role: "group", "aria-label": fullName(line) },
        item.in_stock ? this.#stepper(line, quantity) : h("span", { class: "badge bad" }, t("Sold out")),
        control(remove, "remove", line),
        h("strong", { class: "sum" }, line.total),
      ),
      needed
        ? button("needs", t("Still to choose: {}", needed), () => this.#finish(line), "alert")
        : page && h("a", { class: "button buy", href: page, target: "_blank", rel: "noopener" }, t("Buy at the shop")),
    );
  }

  #stepper(line, quantity) {
    const max = this.conversation.config.max_quantity;
    const field = h("input", { type: "number", min: 0, max, value: quantity, "aria-label": t("Quantity") });
    // Later, so that the focus has arrived wherever it is going before the lines are drawn anew.
    field.onchange = () => setTimeout(() => this.#change(line, field.valueAsNumber));
    const fewer = iconButton("minus", t("One fewer"), () => this.#change(line, quantity - 1));
    const more = iconButton("plus", t("One more"), () => this.#change(line, quantity + 1));
    return h(
      "div",
      { class: "stepper" },
      Object.entries({ fewer, field, more }).map(([name, element]) => control(element, name, line)),
    );
  }
}

/** Marks it, so that it gets the focus back when the lines are drawn anew. */
function control(element, name, line) {
  element.dataset.control = `${name} ${keyOf(line)}`;
  return element;
}

/** The cart is the shop's own, so it opens in the shop's window and not in the widget. */
function checkOut(link) {
  const href = webAddress(link);
  return href && h("a", { class: "button primary", href, target: "_top", onclick: leaveWidget }, t("Check out"));
}

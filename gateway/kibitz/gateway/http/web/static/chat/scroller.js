// Keeps a growing reply in view, as far as its first line allows, until the person scrolls for themselves.

import { h, iconButton } from "../dom.js";
import { t } from "./i18n.js";

const NEAR_THE_END_PIXELS = 80;

export class Scroller {
  #followed = null;
  #end = h("div");

  constructor(content) {
    this.element = h("section", { class: "scroller", tabindex: 0, "aria-label": t("Messages") }, content, this.#end);
    for (const gesture of ["wheel", "touchmove", "keydown", "pointerdown"]) {
      this.element.addEventListener(gesture, () => (this.#followed = null), { passive: true });
    }
    this.downButton = iconButton("send", t("Go to the end"), () => this.#toEnd());
    this.downButton.classList.add("down");
    this.element.addEventListener("scroll", () => this.#updateDownButton(), { passive: true });
    const sizes = new ResizeObserver(() => this.#scroll());
    sizes.observe(content);
    sizes.observe(this.element);
  }

  follow(element) {
    this.#followed = element;
    this.#scroll();
  }

  /** For a change above what the person is reading. */
  keepingPlace(change) {
    const fromEnd = this.element.scrollHeight - this.element.scrollTop;
    change();
    this.element.scrollTop = this.element.scrollHeight - fromEnd;
  }

  #scroll() {
    if (this.#followed) this.element.scrollTop = this.#followed.offsetTop;
    this.#updateDownButton();
  }

  #updateDownButton() {
    const { scrollHeight, scrollTop, clientHeight } = this.element;
    this.downButton.hidden = scrollHeight - scrollTop - clientHeight < NEAR_THE_END_PIXELS;
  }

  #toEnd() {
    this.follow(this.#end);
    this.element.focus();
  }
}

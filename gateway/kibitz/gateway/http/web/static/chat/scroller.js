// Keeps a growing reply in view, as far as its first line allows, until the person scrolls for themselves.

import { h } from "../dom.js";
import { t } from "./words.js";

export class Scroller {
  #followed = null;

  constructor(content) {
    this.element = h("section", { class: "scroller", tabindex: 0, "aria-label": t("Messages") }, content);
    for (const gesture of ["wheel", "touchmove", "keydown", "pointerdown"]) {
      this.element.addEventListener(gesture, () => (this.#followed = null), { passive: true });
    }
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
  }
}

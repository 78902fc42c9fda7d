// Offers the chat commands while the message is a slash and the start of a name.

import { fill, h } from "../dom.js";
import { t } from "./i18n.js";

export class CommandMenu {
  element = h("ul", { id: "commands", class: "card menu", role: "listbox", "aria-label": t("Commands"), hidden: true });
  #matching = [];
  #chosen = 0;

  constructor(commands, field) {
    Object.assign(this, { commands, field });
    field.setAttribute("aria-controls", this.element.id);
    field.addEventListener("blur", () => this.#show([]));
    // Keeps the focus in the field.
    this.element.addEventListener("mousedown", (event) => event.preventDefault());
  }

  update() {
    const typed = this.field.value.toLowerCase();
    this.#show(typed.startsWith("/") ? this.commands.filter(({ name }) => `/${name}`.startsWith(typed)) : []);
  }

  /** Whether the key was meant for the menu. */
  takes(event) {
    const count = this.#matching.length;
    const command = this.#matching[this.#chosen];
    if (!count || (event.key === "Enter" && this.field.value === `/${command.name}`)) return false;
    const step = { ArrowDown: 1, ArrowUp: count - 1 }[event.key];
    if (step !== undefined) this.#show(this.#matching, (this.#chosen + step) % count);
    else if (event.key === "Enter" || event.key === "Tab") this.#complete(command);
    else if (event.key === "Escape") this.#show([]);
    else return false;
    event.preventDefault();
    return true;
  }

  #complete({ name }) {
    this.field.value = `/${name} `;
    this.field.dispatchEvent(new Event("input"));
  }

  #show(matching, chosen = 0) {
    [this.#matching, this.#chosen] = [matching, chosen];
    const option = (command, index) =>
      h(
        "li",
        {
          id: `command-${index}`,
          role: "option",
          "aria-selected": String(index === chosen),
          onclick: () => this.#complete(command),
        },
        h("span", {}, h("strong", {}, `/${command.name} `), h("small", {}, command.arguments)),
        h("span", { class: "muted" }, command.summary),
      );
    fill(this.element, matching.map(option)).hidden = !matching.length;
    this.field.setAttribute("aria-activedescendant", matching.length ? `command-${chosen}` : "");
    this.element.children[chosen]?.scrollIntoView({ block: "nearest" });
  }
}

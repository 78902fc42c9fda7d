// Building elements. Strings become text nodes, so nothing that passes through here is read as markup.

/** h("button", { class: "button", onclick: save }, "Save"). Attributes and children that are false or null are left out. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The content security policy refuses a style attribute, but not this.
    else if (name === "style") Object.entries(value).forEach((rule) => element.style.setProperty(...rule));
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces an element's children. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const $ = (selector, root = document) => root.querySelector(selector);

/** One of the symbols in icons.svg. */
export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  use.setAttribute("href", `${new URL("icons.svg", import.meta.url)}#${name}`);
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.append(use);
  return svg;
}

export function iconButton(name, label, onclick) {
  return h("button", { type: "button", class: "icon-button", "aria-label": label, title: label, onclick }, icon(name));
}

/** `tone` is "bad", "warning" or "info". */
export function notice(tone, text, ...more) {
  return h("div", { class: `notice ${tone}`, role: tone === "bad" ? "alert" : null }, icon("alert"), h("p", {}, text), more);
}

const SECONDS = { year: 31536000, month: 2592000, week: 604800, day: 86400, hour: 3600, minute: 60 };

/** A <time> that reads "5 minutes ago". */
export function ago(date) {
  const passed = (Date.now() - date) / 1000;
  const unit = Object.keys(SECONDS).find((name) => passed >= SECONDS[name]);
  const words = new Intl.RelativeTimeFormat(document.documentElement.lang || "en", { numeric: "auto" });
  const text = unit ? words.format(-Math.floor(passed / SECONDS[unit]), unit) : words.format(0, "second");
  return h("time", { datetime: date.toISOString(), title: date.toLocaleString() }, text);
}

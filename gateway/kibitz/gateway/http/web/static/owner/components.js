// Formatting and elements that the owner's pages share.

import { fill, h, icon, notice } from "../dom.js";
import { addressOf } from "./address.js";
import { fetchJson } from "./api.js";

const REFRESH_MS = 4000;
const TONES = { failed: "bad", pending: "info", added: "good", merged: "info", refused: "warning" };

export const count = (number) => number.toLocaleString("en");
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const tokens = (usage) => usage.input_tokens + usage.output_tokens;
export const withoutMarkdown = (text) => text.replace(/```\w*|`|\*+(?=\S)|(?<=\S)\*+/g, "");

export function duration(ms) {
  if (ms < 999.5) return `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
  if (ms < 120e3) return `${(ms / 1000).toFixed(ms < 10e3 ? 2 : 0)} s`;
  return ms < 7200e3 ? `${Math.round(ms / 60e3)} min` : `${Math.round(ms / 3600e3)} h`;
}

export const badge = (word, tone = TONES[word] ?? "") => h("span", { class: `badge ${tone}` }, word);

export const OUTCOMES = {
  answered: ["answered", "good"],
  not_known: ["not known", "warning"],
  nothing_fits: ["nothing fits", "warning"],
  not_understood: ["not understood", "warning"],
  handed_over: ["handed over", "info"],
  failed: ["failed", "bad"],
  stopped: ["stopped", ""],
  asked_back: ["asked back", ""],
  noted: ["noted", ""],
  small_talk: ["small talk", ""],
  unrecorded: ["unrecorded", ""],
};
export const outcomeBadge = ({ outcome, status }) => badge(...(OUTCOMES[outcome] ?? [status]));
export const ratingBadge = (rating) => rating && (rating > 0 ? badge("rated up", "good") : badge("rated down", "bad"));

export const empty = (text) => h("p", { class: "empty" }, text);
export const skeleton = () => h("div", { "aria-busy": "true" }, [1, 2, 3].map(() => h("div", { class: "skeleton" })));

export function heading(title, ...more) {
  return h("div", { class: "heading" }, h("h1", {}, title), more);
}

/** A labelled <select> for `filterForm`. `options` are pairs of a value and its words. */
export function choice(label, name, options) {
  return h("label", { class: "field" }, label, h("select", { name }, options.map(([value, words]) => h("option", { value }, words))));
}

/** Named fields that show the address's filters, and go to the page's new address when they are submitted or chosen. */
export function filterForm(page, filters, ...fields) {
  const go = (event) => {
    event.preventDefault();
    location.hash = addressOf(page, Object.fromEntries(new FormData(form)));
  };
  const onchange = (event) => event.target.matches("select") && go(event);
  const form = h("form", { class: "filters", role: "search", onsubmit: go, onchange }, fields);
  for (const field of form.elements) if (Object.hasOwn(filters, field.name)) field.value = filters[field.name];
  return form;
}

/** Keeps an element filled from `load`, while it is on the page. It never redraws under the keyboard's focus. */
export function live(element, load, draw, first) {
  let shown;
  const show = (data) => {
    // With the minute, so that "just now" does not stay for ever.
    const current = JSON.stringify([data, new Date().getMinutes()]);
    if (current === shown || element.contains(document.activeElement)) return;
    shown = current;
    fill(element, data.error ? notice("bad", data.error) : draw(data));
  };
  const refresh = async () => show(await load().catch((error) => ({ error: error.message })));
  const repeat = () =>
    setTimeout(async () => {
      if (!element.isConnected) return;
      if (!document.hidden) await refresh();
      repeat();
    }, REFRESH_MS);
  if (first) show(first);
  else fill(element, skeleton());
  (first ? Promise.resolve() : refresh()).then(repeat);
  return element;
}

/** The button that retries a failed turn, or the link to its retry. */
export function retryControl(turn) {
  if (turn.retry_id) return h("a", { class: "button quiet", href: `#turn=${turn.retry_id}` }, "See the retry");
  let failure;
  const retry = async ({ currentTarget: button }) => {
    button.disabled = true;
    failure?.remove();
    try {
      location.hash = `turn=${(await fetchJson(`turns/${turn.id}/retry`, "POST")).id}`;
    } catch (error) {
      button.disabled = false;
      button.parentElement.after((failure = notice("bad", error.message)));
    }
  };
  return h("button", { class: "button", onclick: retry }, icon("retry"), "Retry");
}

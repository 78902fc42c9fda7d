// Light or dark: the system's choice, until the person makes their own.

import { recall, remember } from "./storage.js";

const root = document.documentElement;
root.dataset.theme = recall("theme") ?? "";

export function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = next === system ? "" : next;
  remember("theme", root.dataset.theme);
}

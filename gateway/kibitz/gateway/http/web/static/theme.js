// Light or dark: the system's choice, until the person makes their own.

import { readLocal, writeLocal } from "./storage.js";

const root = document.documentElement;
root.dataset.theme = readLocal("theme") ?? "";

export function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = next === system ? "" : next;
  writeLocal("theme", root.dataset.theme);
}

// The page speaks the language of the agent that is open.

import spanish from "./words.es.js";

const TRANSLATIONS = { es: spanish };

/** t("Remove {}", name) */
export function t(english, value) {
  const words = TRANSLATIONS[document.documentElement.lang]?.[english] ?? english;
  return words.replace("{}", () => value);
}

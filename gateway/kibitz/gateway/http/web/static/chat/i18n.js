// Translates the page into the language of the agent that is open.

// The server makes this module from each language's page.toml.
import TRANSLATIONS from "./translations.js";

/** t("Remove {}", name) */
export function t(english, value) {
  const words = TRANSLATIONS[document.documentElement.lang]?.[english] ?? english;
  return words.replace("{}", () => value);
}

// The owner's pages, by their names in the address. The first is the one that opens.
// `page(value, filters)` resolves to the content. One with a `label` is in the navigation, and one without is `under` another.

import { servicesPage, sleepPage } from "./system.js";
import { turnPage } from "./turn.js";
import { failedPage, turnsPage } from "./turns.js";

export const PAGES = {
  turns: { label: "Turns", page: turnsPage },
  turn: { under: "turns", page: turnPage },
  failed: { label: "Failed", page: failedPage },
  services: { label: "Services", page: servicesPage },
  sleep: { label: "Sleep", page: sleepPage },
};

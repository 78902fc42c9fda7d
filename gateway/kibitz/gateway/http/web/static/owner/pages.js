// The owner's pages, by their names in the address. The first is the one that opens.
// `page(value, filters)` resolves to the content. One with a `label` is in the navigation, and one without is `under` another.
// The content's `onshown()`, if it has one, is called once it is on the page.

import { answersPage } from "./answers.js";
import { conversationPage, conversationsPage } from "./conversations.js";
import { gapsPage } from "./gaps.js";
import { inboxPage } from "./inbox.js";
import { overviewPage } from "./overview.js";
import { servicesPage, sleepPage } from "./system.js";
import { turnPage } from "./turn.js";
import { failedPage, turnsPage } from "./turns.js";

export const PAGES = {
  overview: { label: "Overview", page: overviewPage },
  inbox: { label: "Inbox", page: inboxPage },
  gaps: { label: "Gaps", page: gapsPage },
  answers: { label: "Answers", page: answersPage },
  conversations: { label: "Conversations", page: conversationsPage },
  conversation: { under: "conversations", page: conversationPage },
  turns: { label: "Turns", page: turnsPage },
  turn: { under: "turns", page: turnPage },
  failed: { label: "Failed", page: failedPage },
  services: { label: "Services", page: servicesPage },
  sleep: { label: "Sleep", page: sleepPage },
};

// The owner's routes. The key is the one that the chat keeps, and it lasts as long as the tab.

import { recallInTab, rememberInTab } from "../storage.js";

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasKey = () => Boolean(recallInTab("key"));
export const useKey = (key) => rememberInTab("key", key);

export async function ask(path, method = "GET") {
  const headers = hasKey() ? { Authorization: `Bearer ${recallInTab("key")}` } : {};
  const response = await fetch(`owner/api/${path}`, { method, headers }).catch(() => {
    throw new Refusal(0, "The server does not answer.");
  });
  const body = await response.json().catch(() => null);
  if (!response.ok) throw new Refusal(response.status, body?.error?.message ?? `The server answered ${response.status}.`);
  return body;
}

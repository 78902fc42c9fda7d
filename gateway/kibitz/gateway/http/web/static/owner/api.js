// The owner's routes. The key is the one that the chat keeps, and it lasts as long as the tab.

import { readSession, writeSession } from "../storage.js";

class ApiError extends Error {
  constructor(status, message, code) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export const hasKey = () => Boolean(readSession("key"));
export const useKey = (key) => writeSession("key", key);

export async function fetchJson(path, method = "GET", json = undefined, signal = undefined) {
  const headers = hasKey() ? { Authorization: `Bearer ${readSession("key")}` } : {};
  if (json !== undefined) headers["Content-Type"] = "application/json";
  const response = await fetch(`owner/api/${path}`, { method, headers, signal, body: JSON.stringify(json) }).catch(() => {
    throw new ApiError(0, "The server does not answer.");
  });
  const body = await response.json().catch(() => null);
  if (!response.ok) throw new ApiError(response.status, body?.error?.message ?? `The server answered ${response.status}.`, body?.error?.code);
  return body;
}

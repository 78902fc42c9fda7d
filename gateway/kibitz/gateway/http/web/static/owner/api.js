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

async function call(path, method = "GET", json = undefined, signal = undefined) {
  const headers = hasKey() ? { Authorization: `Bearer ${readSession("key")}` } : {};
  if (json !== undefined) headers["Content-Type"] = "application/json";
  const response = await fetch(`owner/api/${path}`, { method, headers, signal, body: JSON.stringify(json) }).catch(() => {
    throw new ApiError(0, "The server does not answer.");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => null);
  throw new ApiError(response.status, body?.error?.message ?? `The server answered ${response.status}.`, body?.error?.code);
}

export const fetchJson = async (...request) => (await call(...request)).json().catch(() => null);
export const fetchFile = async (path) => (await call(path)).blob();

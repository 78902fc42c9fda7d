// Calls to the server, in this visitor's name.

import { recallInTab } from "../storage.js";
import { keep, kept } from "./frame.js";
import { embedded } from "./place.js";
import { t } from "./words.js";

// The server says something every 15 s.
const LONGEST_SILENCE_MS = 45000;

export class Refusal extends Error {
  constructor({ message, code }) {
    super(message);
    this.code = code;
  }
}

const unreachable = () => new Refusal({ message: t("The server cannot be reached."), code: "unavailable" });

export const hasIdentity = () => Boolean(kept("visitor"));

let minting = null;

/** Asked for only when it is needed, so that people who merely look use up no allowance. */
async function identity() {
  if (!hasIdentity()) {
    minting ??= request("POST", "visitors", {}, "none")
      .then((response) => response.json())
      .finally(() => (minting = null));
    keep("visitor", (await minting).token);
  }
  return kept("visitor");
}

async function request(method, path, { query, json, body, signal, key = embedded ? null : recallInTab("key") }, token) {
  const headers = { "Kibitz-Visitor": token };
  if (key) headers.Authorization = `Bearer ${key}`;
  if (json) headers["Content-Type"] = "application/json";
  const address = `web/${path}${query ? `?${new URLSearchParams(query)}` : ""}`;
  const response = await fetch(address, { method, headers, signal, body: json ? JSON.stringify(json) : body }).catch(
    () => null,
  );
  if (response?.ok) return response;
  const answer = await response?.json().catch(() => null);
  if (answer?.error) throw new Refusal(answer.error);
  // A proxy has its own limit, and does not speak our JSON.
  throw response?.status === 413 ? new Refusal({ message: t("That is too large."), code: "too_large" }) : unreachable();
}

export async function call(method, path, options = {}) {
  const token = await identity();
  try {
    return await request(method, path, options, token);
  } catch (error) {
    if (error.code !== "unknown_visitor") throw error;
    if (kept("visitor") === token) keep("visitor", "");
    return request(method, path, options, await identity());
  }
}

export const get = async (path, query) => (await call("GET", path, { query })).json();

/** The agents and commands on offer, to the holder of `key` or else of the key in use. */
export const fetchOffer = async (key) => (await request("GET", "offer", { key }, "none")).json();

/** Gives each server-sent event as [name, data]. */
export async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (;;) {
    // A connection that a sleeping laptop or a change of network has cut gives no error.
    const silence = setTimeout(() => reader.cancel(), LONGEST_SILENCE_MS);
    const { done, value } = await reader
      .read()
      .catch(() => Promise.reject(unreachable()))
      .finally(() => clearTimeout(silence));
    if (done) return;
    const whole = (unread + value).split("\n\n");
    unread = whole.pop();
    for (const event of whole) {
      const [, name, data] = /^event: (\w+)\ndata: (.*)$/s.exec(event) ?? [];
      if (name === "error") throw new Refusal(JSON.parse(data).error);
      if (name) yield [name, JSON.parse(data)];
    }
  }
}

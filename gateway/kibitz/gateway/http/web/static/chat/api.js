// Calls to the server, in this visitor's name.

import { readSession } from "../storage.js";
import { customerHeaders, signOut } from "./customer.js";
import { saveValue, readValue } from "./frame.js";
import { embedded } from "./navigation.js";
import { t } from "./i18n.js";

// The server sends a keep-alive every 15 s.
const LONGEST_SILENCE_MS = 45000;

class ApiError extends Error {
  constructor({ message, code }) {
    super(message);
    this.code = code;
  }
}

const unreachable = () => new ApiError({ message: t("The server cannot be reached."), code: "unavailable" });

export const hasIdentity = () => Boolean(customerHeaders() || readValue("visitor"));

let minting = null;

/** Asked for only when it is needed, so that people who merely look use up no allowance. */
async function identity() {
  if (customerHeaders()) return "none";
  if (!hasIdentity()) {
    minting ??= request("POST", "visitors", {}, "none")
      .then((response) => response.json())
      .finally(() => (minting = null));
    saveValue("visitor", (await minting).token);
  }
  return readValue("visitor");
}

async function request(method, path, options, token) {
  const { query, json, body, signal, keepalive, key = embedded ? null : readSession("key"), customer = customerHeaders() } = options;
  const headers = { "Kibitz-Visitor": token, ...customer };
  if (key) headers.Authorization = `Bearer ${key}`;
  if (json) headers["Content-Type"] = "application/json";
  const address = `web/${path}${query ? `?${new URLSearchParams(query)}` : ""}`;
  const response = await fetch(address, { method, headers, signal, keepalive, body: json ? JSON.stringify(json) : body }).catch(
    () => null,
  );
  if (response?.ok) return response;
  const answer = await response?.json().catch(() => null);
  if (answer?.error) throw new ApiError(answer.error);
  // A proxy has its own limit, and does not speak our JSON.
  throw response?.status === 413 ? new ApiError({ message: t("That is too large."), code: "too_large" }) : unreachable();
}

export async function call(method, path, options = {}) {
  const token = await identity();
  try {
    return await request(method, path, options, token);
  } catch (error) {
    if (error.code === "invalid_identity") signOut();
    if (error.code !== "unknown_visitor") throw error;
    if (readValue("visitor") === token) saveValue("visitor", "");
    return request(method, path, options, await identity());
  }
}

export const get = async (path, query) => (await call("GET", path, { query })).json();

/** The agents, commands and limits for the holder of `key` or else of the key in use. */
export const fetchConfig = async (key) => (await request("GET", "config", { key }, "none")).json();

export const fetchCustomer = async (customer) => (await request("GET", "customer", { customer }, "none")).json();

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
      if (name === "error") throw new ApiError(JSON.parse(data).error);
      if (name) yield [name, JSON.parse(data)];
    }
  }
}

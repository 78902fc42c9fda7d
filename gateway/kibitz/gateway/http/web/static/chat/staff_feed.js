// Fetches staff's messages by their numbers, so each comes once and in order, and counts those that are unread.

import { call } from "./api.js";
import { isInSight, onSightChange, readValue, reportStaff, saveValue } from "./frame.js";
import { embedded, options } from "./navigation.js";
import { onNews, tellOtherTabs } from "./tabs.js";

// The server answers within 15 s. A connection that a change of network has cut gives no error.
const LONGEST_SILENCE_MS = 30000;
const HIDDEN_PAUSE_MS = 10000;
const LONGEST_RETRY_MS = 5000;
const AWAITED = embedded ? `awaited.${options.get("agent")}` : "awaited";

const feeds = new Set();

/** The last conversation in which staff are expected or have an unread message: { agent, chat, read }. */
export const awaitedChat = () => JSON.parse(readValue(AWAITED) || "null");

function reportUnread() {
  const unread = [...feeds].reduce((sum, feed) => sum + feed.unread, 0);
  document.title = document.title.replace(/^(\(\d+\) )?/, unread ? `(${unread}) ` : "");
  reportStaff({ isAwaited: Boolean(awaitedChat()), unread });
}

export class StaffFeed {
  #stage = "none";
  #after = 0;
  #handoff = "";
  #known = new Set();
  #numbers = [];
  #read = 0;
  #request = null;

  constructor(address, signal, onnews, { isOnScreen = true } = {}) {
    Object.assign(this, { address, signal, onnews, isOnScreen });
    feeds.add(this);
    signal.addEventListener("abort", () => {
      feeds.delete(this);
      this.#request?.abort();
    });
    onSightChange(() => (this.isListening ? this.listen() : this.#count()), { signal });
    addEventListener("online", () => this.isListening && this.listen(), { signal });
    onNews((news) => this.#hearOtherTab(news), { signal });
    if (awaitedChat()?.chat === address().chat) this.#read = awaitedChat().read;
    reportUnread();
  }

  get isListening() {
    return this.#stage !== "none";
  }

  get unread() {
    return this.#numbers.filter((number) => number > this.#read).length;
  }

  /** Takes what came with the history. */
  begin(news) {
    this.#receive(news);
    if (news.stage !== "none" || news.messages.length) this.listen();
  }

  /** Asks now, and goes on for as long as staff may write. */
  async listen() {
    if (this.signal.aborted) return;
    this.#request?.abort();
    const { signal } = (this.#request = new AbortController());
    const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
    for (let stage = "none", retry = 250; !signal.aborted; ) {
      try {
        const query = { ...this.address(), after: this.#after, handoff: this.#handoff, stage };
        const limited = AbortSignal.any([signal, AbortSignal.timeout(LONGEST_SILENCE_MS)]);
        const news = await (await call("GET", "staff-replies", { query, signal: limited })).json();
        if (signal.aborted) return;
        this.#receive(news);
        if (news.stage === "none" && !news.messages.length) return;
        // A browser has only six connections to a server, and tabs in the background must not hold them all.
        stage = document.hidden ? "none" : news.stage;
        retry = 250;
        if (document.hidden) await pause(HIDDEN_PAUSE_MS);
      } catch {
        await pause((retry = Math.min(2 * retry, LONGEST_RETRY_MS)));
      }
    }
  }

  #receive({ stage, messages, after, handoff }) {
    if (this.signal.aborted) return;
    const fresh = messages.filter(({ id }) => !this.#known.has(id));
    for (const { id } of fresh) this.#known.add(id);
    // An erased conversation's numbers begin again.
    if (handoff !== this.#handoff && after < this.#after) [this.#after, this.#read, this.#numbers] = [0, 0, []];
    [this.#stage, this.#after, this.#handoff] = [stage, Math.max(after, this.#after), handoff];
    this.#numbers.push(...fresh.filter((each) => !each.is_notice).map((each) => each.number));
    this.#count();
    this.onnews({ stage, messages: fresh });
  }

  #hearOtherTab(news) {
    const [, number, chat] = /^read (\d+) (.*)$/s.exec(news) ?? [];
    if (chat !== this.address().chat) return;
    this.#read = Math.max(this.#read, Number(number));
    reportUnread();
  }

  #count() {
    const [address, awaited] = [this.address(), awaitedChat()];
    const [isOwn, isSeen] = [awaited?.chat === address.chat, this.isOnScreen && isInSight()];
    if (isSeen && this.unread) tellOtherTabs(`read ${this.#after} ${address.chat}`);
    // With no note of what was read, an old hand-off's messages are not news.
    if (isSeen || (!isOwn && this.#stage === "none")) this.#read = this.#after;
    const isOver = this.#stage === "none" && !this.unread;
    const takesOver = !awaited || (isSeen && this.#stage !== "unattended");
    if (isOwn || (!isOver && takesOver)) saveValue(AWAITED, isOver ? "" : JSON.stringify({ ...address, read: this.#read }));
    reportUnread();
  }
}

// One turn: what was said, and the spans that explain it.

import { prose } from "../chat/prose.js";
import { ago, fill, h, icon, notice } from "../dom.js";
import { fetchJson } from "./api.js";
import { count, duration, empty, heading, outcomeBadge, plural, retryControl } from "./components.js";
import { waterfall } from "./waterfall.js";

const PENDING_REFRESH_MS = 1000;
const LATE_MS = 30_000;

function facts(turn, spans) {
  const firstText = spans[0]?.attributes["kibitz.turn.time_to_first_text"];
  const { model_calls, input_tokens, output_tokens } = turn.usage;
  const rows = {
    Agent: turn.agent,
    Person: turn.user,
    Channel: turn.channel,
    Conversation: turn.conversation_id && h("a", { href: `#conversation=${turn.conversation_id}` }, "Read it whole"),
    When: ago(new Date(turn.created_at)),
    Took: turn.seconds != null && duration(turn.seconds * 1000) + (firstText ? `, first text in ${duration(firstText * 1000)}` : ""),
    Attempts: turn.attempts > 1 && turn.attempts,
    Model: model_calls && `${plural(model_calls, "call")}, ${count(input_tokens)} tokens in, ${count(output_tokens)} out`,
    Turn: h("code", {}, turn.id),
    Trace: turn.trace_id && h("code", {}, turn.trace_id),
  };
  const pairs = Object.entries(rows).filter(([, value]) => value);
  return h("dl", { class: "card facts" }, pairs.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

function exchange(turn, replyHtml) {
  const label = (text) => h("h2", { class: "label" }, text);
  const said = (text) => h("p", { class: "said", tabindex: 0 }, text);
  const reply = () => [
    label("Reply"),
    h("div", { class: "prose", tabindex: 0 }, prose(replyHtml)),
    h("details", {}, h("summary", { class: "muted footnote" }, "As written"), said(turn.reply)),
  ];
  return h("div", { class: "card exchange" }, label("Message"), said(turn.message || "It has been forgotten."), turn.reply && reply());
}

function hint(turn, spans, whole) {
  if (turn.status === "pending") return "The turn is under way. A span is shown once it has ended.";
  if (spans.length && !whole && turn.status === "replied") return "Some spans have not arrived, or were lost with their process.";
  if (!spans.length || spans.some((span) => Object.keys(span.content).length)) return "";
  return ["Prompts and passages are kept only with ", h("code", {}, "KIBITZ_TRACE_CONTENT=true"), ", and until a message in their reach is forgotten."];
}

function parts({ turn, reply_html, spans, whole, other_turn_ids: others }) {
  const links = others.map((id) => [" ", h("a", { href: `#turn=${id}` }, h("code", {}, id.slice(0, 8)))]);
  return [
    h("a", { class: "button quiet back", href: "#turns" }, icon("back"), "All turns"),
    heading(`Turn ${turn.id.slice(0, 8)}`, outcomeBadge(turn)),
    turn.failure && notice("bad", turn.failure, retryControl(turn)),
    turn.notices.map((text) => notice("warning", text)),
    turn.ratings.map(({ user, rating, comment }) => notice("info", `${user} rated the reply ${rating}${comment ? `: ${comment}` : "."}`)),
    others.length > 0 && notice("info", ["Earlier turns of this trace:", links]),
    h("div", { class: "overview" }, exchange(turn, reply_html), facts(turn, spans)),
    h("h2", {}, "Spans"),
    h("div", { class: "card" }, spans.length ? waterfall(spans) : empty(turn.status === "pending" ? "None yet." : "None are kept for this turn.")),
    h("p", { class: "muted footnote" }, hint(turn, spans, whole)),
  ];
}

export async function turnPage(id) {
  const load = (wanted) => fetchJson(`turns/${encodeURIComponent(wanted)}`);
  const page = h("div", { class: "stack" });
  let shown;
  const draw = (trace) => {
    if (JSON.stringify(trace) !== shown) fill(page, parts(trace));
    shown = JSON.stringify(trace);
    const endedAt = Date.parse(trace.turn.created_at) + trace.turn.seconds * 1000;
    if (trace.turn.status !== "pending" && (trace.whole || Date.now() > endedAt + LATE_MS)) return;
    setTimeout(async () => page.isConnected && draw(await load(trace.turn.id).catch(() => trace)), PENDING_REFRESH_MS);
  };
  draw(await load(id));
  return page;
}

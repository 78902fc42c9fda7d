// Puts an agent on another site: <script src="https://HOST/widget.js" data-agent="NAME" async></script>
// The chat runs in a frame of Kibitz's own origin, apart from the site's styles and scripts.

(() => {
  const script = document.currentScript;
  const { agent = "", label = "Chat", color, theme } = script.dataset;
  const address = new URL("embed", script.src);
  for (const [name, value] of Object.entries({ agent, color, theme })) if (value) address.searchParams.set(name, value);

  const small = matchMedia("(max-width: 520px), (max-height: 480px)");

  // A constructed sheet is not blocked by the site's own content security policy.
  const styles = new CSSStyleSheet();
  styles.replaceSync(`
    :host { all: initial !important; }
    button, iframe { position: fixed; z-index: 2147483000; right: 20px; bottom: 20px; border: 0; }
    button {
      display: flex; align-items: center; gap: 9px; height: 52px; padding: 0 22px 0 15px; border-radius: 26px;
      background: var(--fill); color: #fff; font: 600 15px/1 system-ui, sans-serif; cursor: pointer;
      box-shadow: 0 2px 4px #0002, 0 10px 24px -6px #0005;
    }
    button:hover { filter: brightness(1.12); }
    button:focus-visible { outline: 2px solid var(--fill); outline-offset: 3px; }
    b { min-width: 22px; margin-right: -8px; border-radius: 11px; background: #fff; color: #111; font: 700 13px/22px system-ui, sans-serif; }
    svg { width: 26px; height: 26px; fill: #fff; fill-rule: evenodd; }
    iframe {
      width: 410px; height: min(700px, 100dvh - 40px); border-radius: 18px; background: Canvas;
      box-shadow: 0 0 0 1px #8883, 0 18px 56px -12px #0007;
    }
    [hidden] { display: none; }
    @media ${small.media} { iframe { inset: 0; width: 100%; height: 100%; border-radius: 0; } }
    @media print { button, iframe { display: none; } }
  `);

  const [svg, mark] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 32 32");
  svg.setAttribute("aria-hidden", "true");
  mark.setAttribute(
    "d",
    "M16 2a14 14 0 1 1 0 28H4a2 2 0 0 1-2-2V16A14 14 0 0 1 16 2ZM12 10a4.2 5 0 1 0 .01 0ZM22 10a4.2 5 0 1 0 .01 0Z" +
      "M13.5 14.2a2.1 2.1 0 1 0 .01 0ZM23.5 14.2a2.1 2.1 0 1 0 .01 0Z",
  );
  svg.append(mark);
  const launcher = document.createElement("button");
  const unread = Object.assign(document.createElement("b"), { hidden: true });
  launcher.append(svg, label, unread);
  // Dark enough for white letters, whatever the site's colour.
  const fill = `oklch(from ${color} min(l, 0.52) c h)`;
  launcher.style.setProperty("--fill", CSS.supports("color", fill) ? fill : "#1d6b53");
  const frame = Object.assign(document.createElement("iframe"), {
    title: label,
    allow: "clipboard-write",
    hidden: true,
  });

  // The frame is shown only once it has sent a message. One that the browser refused would have no button to close it.
  let hasLoaded = false;
  function load({ closed = false } = {}) {
    // Inserting it anew loads it again after a failure, which an address that differs only after "#" would not.
    frame.remove();
    frame.src = `${address}#${token ? "signed&" : ""}${closed ? "closed&" : ""}${keptForFrame()}`;
    launcher.after(frame);
  }
  function toggle(open) {
    frame.hidden = !open;
    launcher.hidden = open;
    (open ? frame : launcher).focus();
    frame.contentWindow.postMessage({ isClosed: !open, fillsScreen: open && small.matches }, address.origin);
  }
  launcher.addEventListener("click", () => (hasLoaded ? toggle(true) : load()));
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== frame.contentWindow || origin !== address.origin) return;
    hasLoaded = true;
    if (data.keep) keptForFrame(data.keep);
    else if (data.wantsIdentity) frame.contentWindow.postMessage({ identity: token }, address.origin);
    else if (data.news) passOn(data.news);
    else if (data.staff) noteStaff(data.staff);
    else if (data.restart) restart();
    else if ("isOnEntry" in data) noteEntry(data.isOnEntry);
    else toggle(data.open);
  });

  // The open frame's entry in the history outlasts the frame, and Back would then stop at it for nothing.
  const entryNote = `kibitz entry ${address.origin} ${agent}`;
  const placeInHistory = () => `${history.length} ${location.href}`;
  /** Says whether the last note was made at this same place. */
  function noteEntry(isOnEntry) {
    try {
      const wasOnEntry = sessionStorage.getItem(entryNote) === placeInHistory();
      if (isOnEntry) sessionStorage.setItem(entryNote, placeInHistory());
      else sessionStorage.removeItem(entryNote);
      return wasOnEntry;
    } catch {
      return false;
    }
  }
  const leaveEntry = () => noteEntry(false) && history.back();
  const arrival = performance.getEntriesByType("navigation")[0]?.type;
  if (arrival === "reload") leaveEntry();
  else noteEntry(false);

  function restart() {
    const wasOpen = !frame.hidden;
    frame.remove();
    if (wasOpen) leaveEntry();
    [hasLoaded, frame.hidden, launcher.hidden] = [false, true, false];
    unread.hidden = true;
    if (wasOpen) load();
    else resume();
  }

  // Only while staff's reply is awaited does the site's next page load the frame before it is opened.
  const staffEntry = () => `kibitz staff ${address.origin} ${agent} ${customerOf(token)}`;
  function noteStaff(staff) {
    Object.assign(unread, { textContent: staff.unread, hidden: !staff.unread });
    try {
      if (staff.isAwaited) localStorage.setItem(staffEntry(), "awaited");
      else localStorage.removeItem(staffEntry());
    } catch {
      // The reply is then shown when the widget is next opened.
    }
  }
  function resume() {
    try {
      if (launcher.isConnected && localStorage.getItem(staffEntry())) load({ closed: true });
    } catch {
      // As above.
    }
  }

  // The signed-in customer's token. It reaches the frame as a message, and never in an address or in storage.
  let token = "";
  function customerOf(signed) {
    try {
      return String(JSON.parse(atob(signed.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"))).sub);
    } catch {
      return signed && "unknown";
    }
  }
  function identify(signed) {
    const previous = token;
    token = signed;
    if (customerOf(token) !== customerOf(previous)) restart();
    else if (token !== previous) frame.contentWindow?.postMessage({ identity: token, isRenewal: true }, address.origin);
  }

  // The site's newest page says who is signed in, for its other tabs and for the pages that Back brings up again.
  const customerEntry = `kibitz customer ${address.origin} ${agent}`;
  function readTag({ isOldPage = false } = {}) {
    let signed = script.dataset.identity?.trim() ?? "";
    try {
      if (isOldPage) signed = localStorage.getItem(customerEntry) === customerOf(signed) ? signed : "";
      else if (signed) localStorage.setItem(customerEntry, customerOf(signed));
      else localStorage.removeItem(customerEntry);
    } catch {
      if (isOldPage) signed = "";
    }
    identify(signed);
  }
  readTag({ isOldPage: arrival === "back_forward" });
  new MutationObserver(() => readTag()).observe(script, { attributeFilter: ["data-identity"] });
  addEventListener("pageshow", ({ persisted }) => persisted && readTag({ isOldPage: true }));
  addEventListener("storage", ({ key }) => (key ?? customerEntry) === customerEntry && readTag({ isOldPage: true }));

  /** What a frame with no storage of its own has asked us to keep, after an optional change. */
  function keptForFrame([name, value] = []) {
    const entry = `kibitz ${address.origin}`;
    try {
      const kept = new URLSearchParams(localStorage.getItem(entry) ?? "");
      if (value) kept.set(name, value);
      else kept.delete(name);
      if (name) localStorage.setItem(entry, kept);
      return kept;
    } catch {
      return "";
    }
  }

  // A frame with no storage cannot reach the frames in other tabs by itself.
  const newsEntry = `kibitz news ${address.origin}`;
  function passOn(news) {
    try {
      localStorage.setItem(newsEntry, news);
    } catch {
      // With no storage here either, tabs share no conversation.
    }
  }
  addEventListener("storage", ({ key, newValue }) => {
    if (key === newsEntry && hasLoaded) frame.contentWindow.postMessage({ news: newValue }, address.origin);
  });

  const host = document.createElement("kibitz-widget");
  const shadow = host.attachShadow({ mode: "open" });
  shadow.adoptedStyleSheets = [styles];
  shadow.append(launcher);
  // Inside a body with a transform or a filter, what is fixed would scroll away with the page.
  function attach() {
    document.body.after(host);
    resume();
  }
  if (document.body) attach();
  else addEventListener("DOMContentLoaded", attach);
})();

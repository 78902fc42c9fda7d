// The address names a page and holds its filters: #gaps&agent=shop, or #turn=ID. The history's entry holds the place.

/** addressOf("gaps", { agent: "shop" }). Filters that are empty are left out. */
export function addressOf(page, filters = {}) {
  const query = String(new URLSearchParams(Object.entries(filters).filter(([, value]) => value)));
  return `#${page}${query && `&${query}`}`;
}

export function readAddress() {
  const [[name, value] = [], ...filters] = new URLSearchParams(location.hash.slice(1));
  return { name, value, filters: Object.fromEntries(filters) };
}

/** Adds to what `history.state` gives back when the person returns to this page. */
export const remember = (more) => history.replaceState({ ...history.state, ...more }, "");

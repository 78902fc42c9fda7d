// The address names a page and holds its filters: #gaps&agent=shop, or #turn=ID. The history's entry holds the place.

/** Values that are empty are left out. */
export const query = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value != null && value !== ""));

/** addressOf("gaps", { agent: "shop" }). */
export function addressOf(page, filters = {}) {
  const rest = String(query(filters));
  return `#${page}${rest && `&${rest}`}`;
}

export function readAddress() {
  const [[name, value] = [], ...filters] = new URLSearchParams(location.hash.slice(1));
  return { name, value, filters: Object.fromEntries(filters) };
}

/** Adds to what `history.state` gives back when the person returns to this page. */
export const remember = (more) => history.replaceState({ ...history.state, ...more }, "");

// What the browser keeps between visits. One that refuses storage still works until the page is closed.

const kept = new Map();

export function recall(name) {
  try {
    return localStorage.getItem(`kibitz.${name}`);
  } catch {
    return kept.get(name) ?? null;
  }
}

/** An empty value removes it. */
export function remember(name, value) {
  try {
    if (value) localStorage.setItem(`kibitz.${name}`, value);
    else localStorage.removeItem(`kibitz.${name}`);
  } catch {
    kept.set(name, value || null);
  }
}

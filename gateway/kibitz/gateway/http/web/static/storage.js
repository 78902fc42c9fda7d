// Local and session storage. If the browser refuses them, values last until the page is closed.

function safeStorage(storage) {
  const unsaved = new Map();
  const readLocal = (name) => {
    try {
      return unsaved.has(name) ? unsaved.get(name) : window[storage].getItem(`kibitz.${name}`);
    } catch {
      return null;
    }
  };
  const writeLocal = (name, value) => {
    try {
      if (value) window[storage].setItem(`kibitz.${name}`, value);
      else window[storage].removeItem(`kibitz.${name}`);
      unsaved.delete(name);
      return true;
    } catch {
      unsaved.set(name, value || null);
      return false;
    }
  };
  return [readLocal, writeLocal];
}

/** `writeLocal` says whether the value will last. An empty one removes it. */
export const [readLocal, writeLocal] = safeStorage("localStorage");
export const [readSession, writeSession] = safeStorage("sessionStorage");

// What the browser keeps. One that refuses storage still works until the page is closed.

function shelf(storage) {
  const unsaved = new Map();
  const recall = (name) => {
    try {
      return unsaved.has(name) ? unsaved.get(name) : window[storage].getItem(`kibitz.${name}`);
    } catch {
      return null;
    }
  };
  const remember = (name, value) => {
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
  return [recall, remember];
}

/** `remember` says whether the value will last. An empty one removes it. */
export const [recall, remember] = shelf("localStorage");
export const [recallInTab, rememberInTab] = shelf("sessionStorage");

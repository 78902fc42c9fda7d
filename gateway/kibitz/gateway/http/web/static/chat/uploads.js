// Files that will go with the next message. They are sent as soon as they are chosen.

import { h, icon } from "../dom.js";
import { call } from "./api.js";
import { sizeOf } from "./files.js";
import { t } from "./i18n.js";

/** The same file gets the same id each time. */
export async function store(address, file) {
  const response = await call("POST", "files", { query: { ...address, name: file.name }, body: file });
  return { ...(await response.json()), original: file };
}

export class Uploads {
  element = h("ul", { class: "uploads" });
  #uploads = new Set();

  constructor(conversation, showError) {
    Object.assign(this, { conversation, showError });
  }

  get count() {
    return this.#uploads.size;
  }

  add(files) {
    const { max_file_bytes, max_files } = this.conversation.config;
    this.showError();
    for (const file of files) {
      if (file.size > max_file_bytes)
        this.showError(`${file.name}: ${t("a file can have {}.", sizeOf(max_file_bytes))}`);
      else if (this.count >= max_files) this.showError(t("A message can have {} files.", max_files));
      else this.#start(file);
    }
  }

  /** Whether all of them arrived. */
  async finished() {
    return (await Promise.all([...this.#uploads].map((upload) => upload.arrived))).every(Boolean);
  }

  take() {
    const stored = [...this.#uploads].map((upload) => upload.stored).filter(Boolean);
    this.#uploads.clear();
    this.element.replaceChildren();
    return stored;
  }

  /** If this fails, the server deletes it later. */
  async #discard(upload) {
    if (!(await upload.arrived)) return;
    const { id } = upload.stored;
    if (![...this.#uploads].some((other) => other.stored?.id === id)) await call("DELETE", `files/${id}`).catch(() => {});
  }

  #start(file) {
    const upload = {};
    const drop = () => {
      chip.remove();
      return this.#uploads.delete(upload);
    };
    const remove = h(
      "button",
      { type: "button", "aria-label": t("Remove {}", file.name), onclick: () => drop() && this.#discard(upload) },
      icon("close"),
    );
    const chip = h(
      "li",
      { class: "file", "aria-busy": "true" },
      icon("file"),
      h("span", {}, file.name),
      h("small", {}, sizeOf(file.size)),
      remove,
    );
    const send = async () => {
      try {
        upload.stored = await store(this.conversation.address, file);
        chip.ariaBusy = false;
        return true;
      } catch (error) {
        if (drop()) this.showError(`${file.name}: ${error.message}`);
        return false;
      }
    };
    this.#uploads.add(upload);
    this.element.append(chip);
    upload.arrived = send();
  }
}

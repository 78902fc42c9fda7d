// The thumbs under a reply, and the comment that may go with them.

import { fill, h, iconButton } from "../dom.js";
import { call } from "./api.js";
import { announce, button, errorNotice } from "./feedback.js";
import { t } from "./i18n.js";

const LONGEST_COMMENT = 1000;

/** Gives the two buttons, and the panel that goes under them. `data.rating` is kept as the server has it. */
export function ratingControls(data) {
  const panel = h("div", { class: "rating" });
  const labels = { up: t("Good reply"), down: t("Bad reply") };
  const thumbs = Object.entries(labels).map(([rating, label]) => [rating, iconButton(`thumb-${rating}`, label, () => press(rating))]);
  const mark = () => thumbs.forEach(([rating, thumb]) => (thumb.ariaPressed = data.rating?.rating === rating));
  // In order, so that the last press is the one that stands.
  let saved = Promise.resolve();

  const save = (next, then) =>
    (saved = saved.then(async () => {
      const json = next();
      try {
        await call("PUT", `turns/${data.turn}/rating`, { json });
        data.rating = json;
        mark();
        fill(panel, then()).scrollIntoView({ block: "nearest" });
      } catch (error) {
        panel.querySelector(".notice")?.remove();
        panel.append(errorNotice(error.message));
      }
    }));

  const press = (rating) =>
    save(
      () => (data.rating?.rating === rating ? { rating: null } : { rating, comment: data.rating?.comment ?? "" }),
      () => data.rating.rating && commentForm(),
    );

  function commentForm() {
    const label = t("Add a comment (optional)");
    const field = h("input", { maxlength: LONGEST_COMMENT, placeholder: label, "aria-label": label, dir: "auto", value: data.rating.comment });
    const close = (words) => {
      thumbs.find(([rating]) => rating === data.rating.rating)?.[1].focus();
      if (words) announce(words);
      return words && h("p", { class: "aside" }, words);
    };
    const onsubmit = (event) => {
      event.preventDefault();
      save(() => ({ ...data.rating, comment: field.value }), () => close(t("Thank you for your comment.")));
    };
    return h(
      "form",
      { onsubmit },
      field,
      h("button", { class: "button" }, t("Send comment")),
      button("quiet", t("Close"), () => fill(panel, close())),
      h("p", { class: "aside" }, t("The staff can read your rating and comment.")),
    );
  }

  mark();
  return { thumbs: thumbs.map(([, thumb]) => thumb), panel };
}

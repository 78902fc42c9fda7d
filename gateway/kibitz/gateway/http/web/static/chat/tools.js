// The person's switches for an agent's tools.

import { fill, h } from "../dom.js";
import { call, get } from "./api.js";
import { openDialog, switchRow } from "./dialogs.js";
import { loading, errorNotice, warning } from "./feedback.js";
import { t } from "./i18n.js";

export function openTools(agent) {
  const query = { agent: agent.name };
  const body = h("div", { class: "body" });
  const row = ({ name, description, enabled }) =>
    switchRow(name.replaceAll("_", " "), description, enabled, (on) =>
      call("PUT", "tools", { query, json: { name, enabled: on } }),
    );
  const load = async () => {
    fill(body, loading());
    try {
      const { tools, notices } = await get("tools", query);
      const intro = tools.length
        ? h("p", { class: "muted" }, t("What the assistant may use when it answers you."))
        : h("p", { class: "empty" }, t("There are no tools for you here."));
      fill(body, intro, notices.map(warning), tools.map(row));
    } catch (error) {
      fill(body, errorNotice(error.message, load));
    }
  };
  openDialog("sheet", t("Tools"), body);
  load();
}

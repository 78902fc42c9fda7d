"""Word counts on through all the lists that share a definition, where anydoc counts each on its own."""

from typing import Any

from lxml import etree

from kibitz.shared.formats.documents.office.package import remove, value_at

_MAX_STYLE_DEPTH = 20


def join_lists(body: Any, numbering: Any, styles: dict[str, Any]) -> None:
    """An item whose list does not restart moves to the list that was last begun with its definition."""
    w = f"{{{etree.QName(body).namespace}}}"
    lists = {each.get(f"{w}numId"): each for each in numbering.iterchildren(f"{w}num")}
    current: dict[str | None, str] = {}
    for properties in list(body.iterfind(f".//{w}p/{w}pPr")):
        key, level = (_inherited(properties, styles, name) for name in ("numId", "ilvl"))
        if key is None or key not in lists:
            continue
        definition = value_at(lists[key], "abstractNumId")
        if lists[key].find(f"{w}lvlOverride") is not None:
            if level in (None, "0"):
                current[definition] = key
        elif current.setdefault(definition, key) != key:
            for old in properties.findall(f"{w}numPr"):
                remove(old)
            own = etree.SubElement(properties, f"{w}numPr")
            etree.SubElement(own, f"{w}ilvl", {f"{w}val": level or "0"})
            etree.SubElement(own, f"{w}numId", {f"{w}val": current[definition]})


def _inherited(properties: Any, styles: dict[str, Any], name: str) -> str | None:
    value, key = value_at(properties, "numPr", name), value_at(properties, "pStyle")
    for _ in range(_MAX_STYLE_DEPTH):
        if value is not None or key is None or key not in styles:
            break
        value, key = value_at(styles[key], "pPr", "numPr", name), value_at(styles[key], "basedOn")
    return value

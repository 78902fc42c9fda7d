"""Fills in the templates of this folder."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from kibitz.shared.models.markup.escaping import escape

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent), undefined=StrictUndefined, trim_blocks=True, auto_reload=False
)
_TEMPLATES.filters["data"] = escape


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values).strip()

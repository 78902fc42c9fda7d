"""Reads a domain folder in the layout of llm-convrec."""

from pathlib import Path
from typing import Any

from kibitz.shared.agents.agent import Agent, CatalogSpec, ConstraintSpec, FilterSpec, FixedReplies, Layout, Requirement
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.authoring.catalog.build import build_catalog
from kibitz.shared.authoring.importers.llm_convrec.examples import read_examples
from kibitz.shared.authoring.importers.llm_convrec.files import CONFIG_NAME, DomainFiles, split_names
from kibitz.shared.authoring.manifest.declarations import check_new_key, checked_filter, is_extension, known_keys
from kibitz.shared.authoring.manifest.extensions import read_extensions
from kibitz.shared.platform.errors import InvalidInputError

_REPLIES = {
    "PostAcceptanceAction": "accepted",
    "PostRejectionAction": "rejected",
    "RequestInformation": "more_preferences",
    "DefaultResponse": "not_understood",
    "NoRecommendation": "no_match",
    "NoAnswer": "no_answer",
    "InitMessage": "intro",
}


def load_domain_folder(folder: Path) -> Bundle:
    files = DomainFiles(folder)
    name = folder.resolve().name
    constraints = _constraints(files)
    keys = [constraint.key for constraint in constraints]
    replies, required = _responses(files, keys)
    intro = replies.pop("intro", None)
    filters = _filters(files, keys)
    declared: dict[str, Any] = {} if filters is None else {"filters": filters}
    extensions = [rule.type for rule in filters or () if is_extension(rule.type)]
    spec = CatalogSpec(
        domain=files.text("DOMAIN") or name,
        constraints=constraints,
        required=required,
        layout=Layout(hide_costs=False),  # The format cannot mark a column as public.
        unexplained_fields=files.names("EXPLANATION_METADATA_BLACKLIST"),
        replies=FixedReplies(**replies),
        examples=read_examples(files),
        region=files.text("LOCATION_BIAS"),
        extensions=read_extensions(extensions, files.sources, name),
        **declared,
    )
    with files.sources.raising_load_errors():
        items, reviews = files.file("PATH_TO_ITEM_METADATA"), files.file("PATH_TO_REVIEWS")
        if items is None:
            raise InvalidInputError(f"{folder / CONFIG_NAME}: PATH_TO_ITEM_METADATA is missing.")
        catalog = build_catalog(spec, "en", items, reviews)
    agent = Agent(name=name, title=spec.domain.capitalize(), intro=(intro,) if intro else ())
    return catalog.added_to(Bundle(agent, warnings=files.warnings, files=files.sources.files))


def _constraints(files: DomainFiles) -> tuple[ConstraintSpec, ...]:
    optional = ("description", "is_cumulative", "in_explanation", "default_value")
    rows = files.rows("CONSTRAINTS_CATEGORIES", "key", optional=optional)
    if rows is None:
        raise InvalidInputError(f"{files.sources.folder / CONFIG_NAME}: CONSTRAINTS_CATEGORIES is missing.")
    constraints: list[ConstraintSpec] = []
    for row in rows:
        check_new_key(row.where, row.text("key"), constraints)
        constraints.append(
            ConstraintSpec(
                key=row.text("key"),
                description=row.text("description"),
                cumulative=row.flag("is_cumulative", default=False),
                in_explanation=row.flag("in_explanation", default=True),
                default=_default(row.text("default_value")),
            )
        )
    return tuple(constraints)


def _default(text: str) -> tuple[str, ...]:
    """One value, commas and all, unless it is written as a list."""
    if text.startswith("["):
        return split_names(text)
    return () if text.casefold() in ("", "none") else (text,)


def _responses(files: DomainFiles, keys: list[str]) -> tuple[dict[str, str], tuple[Requirement, ...]]:
    replies, required = {}, []
    for row in files.rows("HARD_CODED_RESPONSES_FILE", "action", "response", optional=("constraints",)) or []:
        (action,) = known_keys(row.where, [row.text("action")], list(_REPLIES), "action")
        if action == "RequestInformation" and row.names("constraints"):
            wanted = known_keys(row.where, row.names("constraints"), keys)
            required.append(Requirement(keys=wanted, question=row.text("response")))
        else:
            replies[_REPLIES[action]] = row.text("response")
    return replies, tuple(required)


def _filters(files: DomainFiles, keys: list[str]) -> tuple[FilterSpec, ...] | None:
    rows = files.rows("FILTER_CONFIG_FILE", "type_of_filter", "key_in_state", "metadata_field")
    if rows is None:
        return None
    return tuple(
        checked_filter(
            row.where, row.text("type_of_filter"), row.names("key_in_state"), row.text("metadata_field"), keys
        )
        for row in rows
    )

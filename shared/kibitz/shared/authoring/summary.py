"""The summary of a loaded agent that `kibitz check` and `kibitz init` print."""

from collections.abc import Iterator, Sequence

from kibitz.shared.agents.agent import CatalogSpec
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.agents.catalog import CatalogItem, Review
from kibitz.shared.authoring.catalog.cells import as_text
from kibitz.shared.authoring.hints import listing


def summarise(bundle: Bundle) -> Iterator[str]:
    agent = bundle.agent
    yield f"agent: {agent.name} ({'catalog' if agent.catalog else 'plain'}, {agent.language})"
    if agent.catalog:
        yield from _catalog_lines(agent.catalog, bundle.items, bundle.reviews)
    if agent.knowledge:
        documents = dict.fromkeys(passage.source for passage in bundle.passages)
        yield f"knowledge: {len(bundle.passages):,} passages" + (f", from {listing(documents, 5)}" if documents else "")
    if toolkit := agent.tools:
        named = [*(each.name for each in toolkit.functions), *(each.name for each in toolkit.plugins), *toolkit.mcp]
        yield from [f"tools: {listing(named)}"] if named else []


def _catalog_lines(spec: CatalogSpec, items: Sequence[CatalogItem], reviews: Sequence[Review]) -> Iterator[str]:
    withheld = sum(not item.in_stock for item in items)
    roles = spec.roles.model_dump(exclude_none=True)
    fields = dict.fromkeys(field for item in items for field in item.fields if field not in roles.values())
    price = items[0].fields.get(spec.roles.price or "")
    filters = [f"{', '.join(rule.keys)} ({rule.type}{rule.field and ' on '}{rule.field})" for rule in spec.filters]
    examples = sum(len(listed) for _, listed in spec.examples)
    lines = {
        "items": f"{len(items):,}" + (f", of which {withheld:,} out of stock" if withheld else ""),
        "first item": f"{items[0].name} (id {items[0].id}" + (")" if price is None else f", {as_text(price)})"),
        "reviews": f"{len(reviews):,}, of {len({review.item_id for review in reviews}):,} items" if reviews else "none",
        "columns": ", ".join(role if role == column else f"{role} = {column}" for role, column in roles.items()),
        "other fields": listing(fields),
        "private": listing(spec.layout.private),
        "constraints": ", ".join(constraint.key for constraint in spec.constraints),
        "required": "; ".join(" or ".join(requirement.keys) for requirement in spec.required),
        "filters": "; ".join(filters),
        "examples": str(examples or ""),
        "extensions": ", ".join(spec.extensions),
    }
    return (f"{label}: {text}" for label, text in lines.items() if text)

"""Looks through a JSON schema as a provider does before it compiles one."""


def nodes_of(schema):
    yield schema
    children = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values(), *schema.get("anyOf", [])]
    for child in [*children, *filter(None, [schema.get("items")])]:
        yield from nodes_of(child)


def strictness_fault(schema):
    """Why strict mode refuses the schema, if it does."""
    for node in nodes_of(schema):
        if node.get("type") != "object":
            continue
        if node.get("additionalProperties") is not False:
            return "'additionalProperties' is required to be supplied and to be false."
        if set(node.get("required", [])) != set(node.get("properties", {})):
            return "'required' is required to be supplied and to be an array including every key in properties."
    return None

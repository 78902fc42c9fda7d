"""The JSON Schema of a manifest, for editors. Running this module prints it."""

import json
from typing import Any

from kibitz.shared.agents.tags import SWITCH_OF
from kibitz.shared.authoring.manifest.keys import Manifest


def manifest_schema() -> str:
    schema: dict[str, Any] = Manifest.model_json_schema()
    keys = schema["properties"]
    tag_names = {"type": "array", "items": {"anyOf": [{"enum": sorted(SWITCH_OF)}, {"type": "object"}]}}
    keys["tags"] = {"anyOf": [keys["tags"], tag_names, {"type": ["string", "object"]}]}
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    whole = header | schema | {"title": "Kibitz manifest", "patternProperties": {"^sample": keys["samples"]}}
    return json.dumps(whole, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    print(manifest_schema(), end="")

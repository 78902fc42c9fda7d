"""Who may reach an agent from a browser. A manifest has the same keys."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

# Nothing that passes can break out of a content security policy.
_ORIGIN = re.compile(r"(https?)://([a-z\d-]+(?:\.[a-z\d-]+)*)(:\d{1,5})?/?", re.ASCII)
_USUAL_PORTS = {"http": ":80", "https": ":443"}


def _origin(written: str) -> str:
    """As a browser spells it."""
    if not (found := _ORIGIN.fullmatch(written.strip().lower())):
        raise ValueError(
            f"“{written[:200]}” is not an origin such as https://shop.example. Write the scheme and the host, "
            "with no path or wildcard, and an accented name in its xn-- form."
        )
    scheme, host, port = found.groups("")
    return f"{scheme}://{host}{'' if port == _USUAL_PORTS[scheme] else port}"


_Origins = Annotated[
    tuple[Annotated[str, AfterValidator(_origin)], ...],
    Field(max_length=50),
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value, json_schema_input_type=str | list[str]),
]


class WebSpec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    public: bool = False
    """Anyone who can reach the web page may talk to the agent, with no key."""
    origins: _Origins = ()
    """The sites that may show the agent in the widget. Listing one makes it public."""
    images: _Origins = ()
    """The sites that item cards may load the catalog's pictures from."""

    @property
    def is_public(self) -> bool:
        return self.public or bool(self.origins)


class WebKeys(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    # Left out when unused, for an agent's version is the digest of its JSON.
    web: WebSpec = Field(WebSpec(), exclude_if=lambda spec: spec == WebSpec())
    """Who may reach the agent from a browser."""

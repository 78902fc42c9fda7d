"""The places that a catalog knows, from its own addresses."""

from kibitz.shared.language.places.gazetteer import Gazetteer, Mention
from kibitz.shared.language.places.streets import Street, tokens

__all__ = ["Gazetteer", "Mention", "Street", "tokens"]

"""The places that a catalog knows, from its own addresses."""

from kibitz.shared.places.gazetteer import Gazetteer, Mention
from kibitz.shared.places.streets import Street, tokens

__all__ = ["Gazetteer", "Mention", "Street", "tokens"]

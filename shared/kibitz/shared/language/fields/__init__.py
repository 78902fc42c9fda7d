"""A catalog's field names and values, as a person reads them."""

from kibitz.shared.language.fields.names import is_kind_name, label
from kibitz.shared.language.fields.values import entries, readable, truth

__all__ = ["entries", "is_kind_name", "label", "readable", "truth"]

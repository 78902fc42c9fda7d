"""Finds an email address or a phone number in a message."""

import re

from kibitz.shared.language.wordlists import any_of, fold_keeping_offsets, in_any_language

_EMAIL = re.compile(r"(?<![\w.+-])\w[\w.+'-]{0,63}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}(?![\w-])")
_END = r"(?![\w/]|[ .,-]?\d)"
_NUMBER = rf"\+?\(?\d(?:[ .()-]{{0,2}}\d){{6,14}}{_END}"
_BEFORE, _BESIDE = (any_of(in_any_language(f"handoffs.{name}_phone")) for name in ("before", "beside"))
# An order has a number too. A phone's has a country code, is called one, or is all that the message says.
_PHONE = re.compile(
    rf"(?<![\w+])(?=\+)({_NUMBER})|{_BEFORE}(?:[ ,.:]{{1,3}}{_BESIDE}){{0,4}}[ ,.:]{{1,3}}({_NUMBER})"
    rf"|\A(?=(?:\D{{0,2}}\d){{9}})({_NUMBER})\W{{0,3}}\Z"
)


def address_in(text: str) -> str:
    if email := _EMAIL.search(text):
        return email[0]
    phone = _PHONE.search(fold_keeping_offsets(text.strip()))
    return phone[phone.lastindex or 0] if phone else ""


def without_addresses(text: str) -> str:
    """Also without any other number that could be a phone's."""
    return re.sub(_NUMBER, "[…]", _EMAIL.sub("[…]", text))

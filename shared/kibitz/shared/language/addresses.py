"""Finds an email address or a phone number in a message."""

import re

_EMAIL = re.compile(r"(?<![\w.+'-])\w[\w.+'-]{0,63}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}(?![\w-])")
_DIGITS = re.compile(r"(?<![\w#/.,+-])\+?\(?\d(?:[ .()-]{0,2}\d){6,14}(?![\w/]|[ .,-]?\d)")


def address_in(text: str) -> str:
    found = _EMAIL.search(text) or _DIGITS.search(text)
    return found[0] if found else ""

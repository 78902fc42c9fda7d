"""The names of the word classes in `requests.toml`."""

from functools import cache

from kibitz.shared.language.loader import LanguageFileError, language_data


@cache
def word_classes(*names: str) -> frozenset[str]:
    """Checks the names against the language files, since a misspelt one would silently match no word."""
    if unknown := set(names).difference(language_data("en", "requests.words"), language_data("en", "requests.phrases")):
        raise LanguageFileError(f"requests.toml has no word class “{min(unknown)}”.")
    return frozenset(names)

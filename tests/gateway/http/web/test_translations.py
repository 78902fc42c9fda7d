import re

import pytest

from kibitz.gateway.http.web.pages import STATIC
from kibitz.shared.language.loader import LANGUAGES, language_data


@pytest.mark.parametrize("code", LANGUAGES[1:])
def test_every_phrase_of_the_page_has_its_translation_and_none_is_left_over(code):
    scripts = "".join(path.read_text() for path in (STATIC / "chat").glob("*.js"))
    translations = language_data(code, "page.translations")
    assert set(re.findall(r'\bt\(\s*"([^"]+)"', scripts)) == set(translations)
    assert all(english.count("{}") == translated.count("{}") for english, translated in translations.items())

import re

from kibitz.gateway.http.web.pages import STATIC


def test_every_phrase_of_the_page_has_its_spanish_and_none_is_left_over():
    scripts = "".join(path.read_text() for path in (STATIC / "chat").glob("*.js"))
    spanish = dict(re.findall(r'^  "(.+)": "(.+)",$', (STATIC / "chat" / "words.es.js").read_text(), re.MULTILINE))
    assert set(re.findall(r'\bt\(\s*"([^"]+)"', scripts)) == set(spanish)
    assert all(english.count("{}") == translated.count("{}") for english, translated in spanish.items())

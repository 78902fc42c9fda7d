"""The standard HTML parser, made to treat broken pages as a browser does."""

from html.parser import HTMLParser


class PageParser(HTMLParser):
    def read(self, page: str) -> None:
        """Drops a tag or comment that never ends. Before Python 3.13, `close` takes quadratic time over those."""
        # The parser fails on `<![`, which is a comment. The line break releases text that ends like an entity.
        self.feed(page.replace("<![", "<! [") + "\n")

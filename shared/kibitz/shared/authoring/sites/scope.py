"""Which pages of a site may be asked for, and which of those the agent answers from."""

from collections.abc import Mapping
from functools import cache

from protego import Protego

from kibitz.shared.authoring.knowledge.copies import DocumentCopy, SourceCopy
from kibitz.shared.authoring.knowledge.globs import Globs
from kibitz.shared.authoring.manifest.keys import DocumentSource
from kibitz.shared.authoring.sites.addresses import is_media, is_under, path_of, suffix_of
from kibitz.shared.authoring.sites.listings import USER_AGENT


class Scope:
    def __init__(self, entry: DocumentSource, robots: Protego, folder: str, *, has_sitemap: bool) -> None:
        self.folder = folder
        self.may_read = cache(self._may_read)
        self._globs, self._ignores_noindex = Globs(entry.include, entry.exclude), entry.ignore_noindex
        self._robots, self._has_sitemap = robots, has_sitemap

    def is_wanted(self, page: DocumentCopy) -> bool:
        paths = self._paths(page.url)
        return self._globs.includes(*paths) and not self._globs.excludes(*paths)

    def used(self, pages: Mapping[str, DocumentCopy], old: SourceCopy) -> dict[str, DocumentCopy]:
        """A site that has always been `noindex` all over only keeps search engines out, as a staging site does."""
        wanted = {key: page for key, page in pages.items() if self.is_wanted(page)}
        known = [page for page in (*wanted.values(), *(old.documents[key] for key in old.used)) if page.sections]
        if self._ignores_noindex or all(page.is_noindex for page in [it for it in known if it.is_html] or known):
            return wanted
        return {key: page for key, page in wanted.items() if not page.is_noindex}

    def _may_read(self, url: str) -> bool:
        # Site generators move a page's attachments to a folder of their own.
        is_inside = is_under(url, self.folder) or suffix_of(url) == ".pdf"
        if not is_inside or is_media(path_of(url)) or path_of(url).endswith(("/llms.txt", "/llms-full.txt")):
            return False
        paths = self._paths(url)
        # With no sitemap, the way to an included page may lead through others.
        is_wanted = not self._globs.excludes(*paths) and (not self._has_sitemap or self._globs.includes(*paths))
        return is_wanted and self._robots.can_fetch(url, USER_AGENT)

    def _paths(self, url: str) -> tuple[str, ...]:
        """From the site's folder and from its host, each also as a folder."""
        whole = path_of(url).rstrip("/")
        paths = {whole.lstrip("/"), f"{whole}/".removeprefix(self.folder).strip("/")} - {""}
        return (*paths, *(f"{path}/" for path in paths))

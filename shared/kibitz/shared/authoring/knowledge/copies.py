"""What was last read of a source, so that a sync reads only what has changed, and a failure loses nothing."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from kibitz.shared.agents.bundle import UnreadDocument
from kibitz.shared.agents.knowledge import Section
from kibitz.shared.formats.documents.document import NoTextError
from kibitz.shared.platform.errors import InvalidInputError


@dataclass(frozen=True, slots=True)
class DocumentCopy:
    """Of one file, page or sitemap."""

    url: str = ""
    sections: Sequence[Section] = ()
    """The last that could be read."""
    warnings: Sequence[str] = ()
    problem: str = ""
    """Why the newest content could not be read."""
    digest: str = ""
    """Of the newest content, with all else that went into reading it."""
    etag: str = ""
    modified: str = ""
    links: Sequence[str] = ()
    canonical: str = ""
    """The address at which readers should find it."""
    repeated: Sequence[int] = ()
    """The places of the sections that the site's pages have too."""
    is_html: bool = False
    needs_scripts: bool = False
    is_noindex: bool = False
    is_nofollow: bool = False
    included: Sequence[str] = ()
    """The other files of its folder that it took text from."""
    fragments: Sequence[str] = ()
    """Those of them that it took in whole."""
    lacks_includes: bool = False

    @property
    def conditions(self) -> dict[str, str]:
        """The headers that ask for it only if it has changed."""
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.modified}
        return {name: value for name, value in headers.items() if value}

    def outdated(self) -> "DocumentCopy":
        """The next sync reads it, changed or not."""
        return replace(self, digest="", etag="", modified="")

    def failed(self, problem: str) -> "DocumentCopy":
        return replace(self.outdated(), problem=problem)

    def parsed(self, name: str, read: Callable[[], tuple[list[Section], list[str]]]) -> "DocumentCopy":
        try:
            sections, warnings = read()
        except NoTextError as error:
            sections, warnings = [], [str(error)]
        except InvalidInputError as error:
            return replace(self, problem=str(error))
        except Exception as error:  # A parser's fault with one document must not cost all the others.
            return replace(self, problem=f"{name}: it cannot be read ({type(error).__name__}).")
        return replace(self, problem="", sections=tuple(sections), warnings=tuple(warnings))


Parse = Callable[[Callable[[], DocumentCopy]], DocumentCopy]
"""Runs the work that parses a document, which must be picklable: a server hands it to a worker process."""


@dataclass(frozen=True)
class SourceCopy:
    documents: dict[str, DocumentCopy] = field(default_factory=dict)
    used: Sequence[str] = ()
    """The keys of the documents that the agent answers from."""
    warnings: Sequence[str] = ()
    unread: Sequence[UnreadDocument] = ()
    sources_seen: tuple[str, ...] | None = None
    """Of a site that was never read whole, the pages that a sync has used. Those that it uses no more have gone."""
    title: str = ""
    """What the source calls itself."""
    folder: str = ""
    """The part of a site or a repository that was read."""
    revision: str = ""
    """Of a repository."""
    entry: str = ""
    """The manifest's entry, as it was then."""
    read_at: float = 0
    not_before: float = 0
    """The time until which the server has asked to be left alone."""
    is_published: bool = False

    @property
    def is_whole(self) -> bool:
        return bool(self.used) and self.sources_seen is None

    @property
    def sections(self) -> Iterable[Section]:
        for document in (self.documents[key] for key in self.used):
            repeated = set(document.repeated)
            yield from (section for at, section in enumerate(document.sections) if at not in repeated)

    def failed(self, folder: str, cause: str) -> "SourceCopy":
        """Nothing could be read. With no whole copy here, the version in service may have what lies in `folder`."""
        unread = unread_document(folder, cause, has_copy=self.is_whole, is_folder=True)
        return replace(self, unread=(unread,), revision="")


def unread_document(source: str, cause: str, *, has_copy: bool, is_folder: bool = False) -> UnreadDocument:
    if has_copy:
        return UnreadDocument("", f"{cause} The last good copy stays.")
    return UnreadDocument(source, cause, is_folder)

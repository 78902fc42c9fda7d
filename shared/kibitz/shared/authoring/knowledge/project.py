"""What a project's own files say of its manual: where it is, what it is called, and what is only built from it."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from kibitz.shared.formats.documents.read import SUFFIXES

Generator = Literal["docusaurus", "mkdocs", "sphinx", "mdbook", ""]

_SETTINGS: dict[str, Generator] = {
    **dict.fromkeys((f"docusaurus.config.{suffix}" for suffix in ("js", "ts", "mjs")), "docusaurus"),
    **dict.fromkeys(("mkdocs.yml", "mkdocs.yaml"), "mkdocs"),
    "conf.py": "sphinx",
    "book.toml": "mdbook",
}
_DOCS_FOLDERS = (
    *("docs/source", "doc/source", "docs", "doc", "documentation", "manual"),
    *("website/docs", "site/docs", "src/content/docs", "content"),
)
_NEVER_DOCUMENTS = ("node_modules", "bower_components", "site-packages", "__pycache__", "_build", "_site")
# A manual may well have a chapter called "build", so these count only beside the file of the tool that makes them.
_BUILT_BESIDE = {
    "package.json": ("build", "dist", "out", "coverage"),
    "pyproject.toml": ("build", "dist"),
    "setup.py": ("build", "dist"),
    "make.bat": ("build",),
    "mkdocs.yml": ("site",),
    "book.toml": ("book",),
    "hugo.toml": ("public",),
    "Cargo.toml": ("target",),
    "pom.xml": ("target",),
    "go.mod": ("vendor",),
    "composer.json": ("vendor",),
    "Gemfile": ("vendor",),
}
_MAX_SETTINGS_CHARACTERS = 2**18


def is_generated(folder: Path, files_beside: Collection[str]) -> bool:
    """Whether a tool made or downloaded it."""
    is_built = any(folder.name in built and marker in files_beside for marker, built in _BUILT_BESIDE.items())
    is_installed = folder.name in _NEVER_DOCUMENTS or folder.name.endswith(".egg-info")
    with suppress(OSError):
        return is_built or is_installed or (folder / "pyvenv.cfg").exists()
    return False


def is_project(folder: Path) -> bool:
    return any((folder / marker).exists() for marker in (".git", *_BUILT_BESIDE))


def docs_folder(root: Path) -> Path:
    """The root itself, if no folder of a usual name has documents."""
    stated = [_setting(root / "mkdocs.yml", "docs_dir"), "src" if (root / "book.toml").exists() else ""]
    for folder in (root / name for name in (*filter(None, stated), *_DOCS_FOLDERS)):
        is_inside = folder.is_dir() and folder.resolve().is_relative_to(root.resolve())
        if is_inside and any(path.suffix.lower() in SUFFIXES for path in folder.rglob("*")):
            return folder
    return root


def generator_of(folder: Path, root: Path | None = None) -> Generator:
    return next((_SETTINGS[path.name] for path in _settings_files(folder, root)), "")


def project_title(folder: Path, root: Path | None = None) -> str:
    return next((_setting(path, "site_name|project|title") for path in _settings_files(folder, root)), "")


def published_at(folder: Path) -> str:
    """The address of the site that MkDocs makes from the folder."""
    return next((_setting(path, "site_url") for path in _settings_files(folder, None)), "")


def _settings_files(folder: Path, root: Path | None) -> Iterator[Path]:
    """In the folder or just above it, but not above `root`."""
    for place in (folder.resolve(), *folder.resolve().parents[:1]):
        if root is None or place.is_relative_to(root):
            yield from (place / name for name in _SETTINGS if (place / name).is_file())


def _setting(path: Path, names: str) -> str:
    """The first plain value of such a name. The files are YAML, TOML, Python or JavaScript, and are never run."""
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        value = r"""(?:"([^"\n]*)"|'([^'\n]*)'|([^#\n]*))"""
        found = re.search(rf"^ *(?:{names}) *[:=] *{value}", file.read(_MAX_SETTINGS_CHARACTERS), re.MULTILINE)
        if found:
            return (found[1] or found[2] or (found[3] if path.suffix in (".yml", ".yaml") else "") or "").strip()
    return ""

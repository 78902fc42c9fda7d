"""How long a site and a folder take to load, at first and at a sync. Nothing is embedded.

python -m benchmarks.speed.sites [PAGES ...]    The default is 100 and 10000.

Each page has three short sections and a menu of 50 links. The site is a loopback server in another process, with a
sitemap and ETags. Every load starts from the data folder, as after a restart.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

from benchmarks.speed.catalogs import peak_megabytes
from kibitz.shared.authoring.load import load_agent
from kibitz.shared.authoring.manifest.sources import SyncState
from tests.support.sites import Site, page, sitemap, write_files


def _text(number: int) -> str:
    return "".join(f"<h2>Step {step}</h2><p>Set option {number} to {step}, and restart.</p>" for step in range(3))


def _serve(pages: int, commands: Connection) -> None:
    paths = [f"/docs/{number // 100}/{number}" for number in range(pages)]
    with Site() as site:
        site.files = {path: page(f"Page {at}", _text(at), paths[:50]) for at, path in enumerate(paths)}
        site.files |= {"/docs/": page("Manual"), "/sitemap.xml": sitemap(site.url + path for path in paths)}
        commands.send(site.url)
        commands.recv()
        site.files[paths[0]] = page("Changed")
        commands.send(None)
        commands.recv()


def _timed(manifest: Path) -> str:
    began, cpu = time.perf_counter(), time.process_time()
    bundle = load_agent(manifest, SyncState(manifest.parent / "data", publishes=True))
    assert not bundle.warnings, bundle.warnings
    return f"{time.perf_counter() - began:.2f} s ({time.process_time() - cpu:.2f})"


def measure(pages: int, folder: Path) -> None:
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=_serve, args=(pages, theirs), daemon=True).start()
    files = {f"docs/{at // 100}/{at}.html": page(f"Page {at}", _text(at)) for at in range(pages)}
    write_files(
        folder, files | {"site.yaml": f"knowledge: {{site: {ours.recv()}/docs/}}", "files.yaml": "knowledge: docs"}
    )
    times = {name: [_timed(folder / f"{name}.yaml") for _ in range(2)] for name in ("site", "files")}
    ours.send(None)
    ours.recv()
    write_files(folder, {"docs/0/0.html": page("Changed")})
    for name, taken in times.items():
        print(f"| {pages:,} | {name} | {' | '.join([*taken, _timed(folder / f'{name}.yaml')])} |", flush=True)
    ours.send(None)


if __name__ == "__main__":
    print("| pages | source | first load (CPU) | nothing changed | one page changed |\n|---|---|---|---|---|")
    for count in map(int, sys.argv[1:] or (100, 10_000)):
        with tempfile.TemporaryDirectory() as temporary:
            measure(count, Path(temporary))
    print(f"Peak memory: {peak_megabytes(os.getpid()):.0f} MB")

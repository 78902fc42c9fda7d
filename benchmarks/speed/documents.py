"""The processor time to read one page into sections, by format.

python -m benchmarks.speed.documents [SECTIONS ...]    The default is 10 and 1000.

Each section has a heading, a paragraph, a numbered list and five lines of code. The HTML has a menu of 100 links,
highlighted code and a style sheet.
"""

import sys
import textwrap
import time

from kibitz.shared.formats.documents.sections import read_sections

PROSE = "The server reads its settings when it starts, so restart it after each change. " * 4
CODE = "port: 8096\n" * 5
MENU = "".join(f'<li class="menu-item"><a class="menu-link" href="/{at}">Page {at}</a>' for at in range(100))
HIGHLIGHTED = '<span class="line"><span class="k">port</span>: <span class="n">8096</span></span>\n' * 5
SECTION = {
    "md": f"## Step\n\n{PROSE}\n\n1. Open `a.yml`.\n2. Save it.\n\n```yaml\n{CODE}```\n\n",
    "rst": f"Step\n====\n\n{PROSE}\n\n1. Open ``a.yml``.\n2. Save it.\n\n::\n\n{textwrap.indent(CODE, '  ')}\n",
    "html": f"<h2>Step</h2><p>{PROSE}<ol><li>Open <code>a.yml</code>.<li>Save it.</ol><pre>{HIGHLIGHTED}</pre>",
    "txt": f"Step\n\n{PROSE}\n\n1. Open a.yml.\n2. Save it.\n\n{CODE}\n",
}


def measure(suffix: str, sections: int) -> str:
    text = "".join(SECTION[suffix].replace("Step", f"{at:04}") for at in range(sections))
    if suffix == "html":
        text = f"<style>.closed {{display: none}}</style><nav><ul>{MENU}</ul></nav><main>{text}</main>"
    seconds = []
    for _ in range(4):
        began = time.process_time()
        read_sections(f"page.{suffix}", text.encode(), "page", link="https://docs.example/page")
        seconds.append(time.process_time() - began)
    return f"{min(seconds) * 1000:.1f} ms ({len(text) / 1000:.0f} kB)"


if __name__ == "__main__":
    for suffix in SECTION:
        print(f"| {suffix} |", " | ".join(measure(suffix, int(each)) for each in sys.argv[1:] or (10, 1000)), "|")

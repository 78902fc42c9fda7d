"""Which pages of a site are read."""

import gzip
import itertools
import threading
import time

import pytest

from kibitz.shared.authoring.sites import client, crawl
from kibitz.shared.platform.errors import InvalidInputError
from tests.support.documents import pdf
from tests.support.sites import page, sitemap
from tests.support.web_server import Page, WebServer, redirect

MANUAL = {
    "/": page("Home", links=["/docs/", "/blog/"]),
    "/blog/": page("Blog"),
    "/docs-old/": page("Old"),
    "/docs/": page("Manual", links=["install", "use/", "/", "/blog/", "/docs-old/", "logo.png", "http://["]),
    "/docs/install": page("Install", links=["./", "use/", "%2e%2e/blog/"]),
    "/docs/use/": page("Use", links=["../", "../install", "play.html"]),
    "/docs/use/play.html": page("Play", links=["./"]),
}
TITLES = {"Manual", "Install", "Use", "Play"}


@pytest.mark.parametrize("start", ["/docs/", "/docs", "/docs/index.html", "/docs/install", "/moved", "/forwards"])
def test_links_are_followed_within_the_path_wherever_in_it_the_address_leads(site, sync, start):
    site.files = MANUAL | {"/docs/index.html": MANUAL["/docs/"]}
    site.files["/forwards"] = '<!doctype html><meta http-equiv="Refresh" content="0; URL=docs/">'
    site.pages |= {"/docs": redirect("/docs/", 301), "/moved": redirect("/docs/install")}
    assert sync({"site": site.url + start}) == TITLES
    assert {"/", "/blog/", "/docs-old/", "/docs/logo.png"}.isdisjoint(site.asked())
    assert len(site.asked()) == len(set(site.asked()))
    assert sync.told == ""
    assert f"{site.url}/docs/use/play.html" in {section.link.partition("#")[0] for section in sync.bundle.sections}


def test_an_address_that_leads_to_a_first_chapter_gives_the_others_too(site, sync):
    site.files = MANUAL | {"/docs/use/play.html": page("Play", links=["../install"])}
    site.pages["/docs/"] = redirect("/docs/use/play.html")
    assert sync({"site": f"{site.url}/docs/"}) == {"Install", "Use", "Play"}


def test_an_address_that_leads_to_one_version_gives_no_other(site, sync):
    site.files = {"/en/2/": page("Two", links=["/", "more"]), "/en/2/more": page("More"), "/en/1/": page("One")}
    site.files["/sitemap.xml"] = sitemap(site.url + path for path in site.files)
    site.pages["/"] = redirect("/en/2/")
    assert sync({"site": site.url}) == {"Two", "More"}


@pytest.mark.parametrize("host", ["", "https://production.invalid"])
@pytest.mark.parametrize("form", ["root", "folder", "robots", "index", "text", "llms"])
def test_a_page_that_is_only_listed_is_read_and_a_stale_list_loses_none(site, sync, form, host):
    host = host or site.url
    urls = [f"{host}/docs/alone?a=1&b=2", f"{host}/docs/gone", f"{host}/blog/"]
    robots = {"/robots.txt": f"Sitemap: {host}/map"}
    lists = {
        "root": {"/sitemap.xml": "\n" + sitemap(urls).replace("&amp;", "&")},
        "folder": {"/docs/sitemap.xml": sitemap(urls)},
        "robots": robots | {"/map": gzip.compress(sitemap(urls).encode())},
        "index": robots | {"/map": sitemap([f"{host}/map", f"{host}/part"], "sitemap"), "/part": sitemap(urls)},
        "text": robots | {"/map": "\r\n".join(urls)},
        "llms": {"/llms.txt": "# Fernwood\n" + "".join(f"- [Page]({url}): about it\n" for url in urls)},
    }
    site.files = MANUAL | {"/docs/alone": page("Alone")} | lists[form]
    assert (sync({"site": f"{site.url}/docs/"}), sync.told) == (TITLES | {"Alone"}, "")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_lists_are_read_however_they_were_saved(site, sync, encoding, ending):
    lists = {
        "/robots.txt": "Sitemap: /map\nUser-agent: *\nDisallow: /no\n",
        "/map": sitemap([f"{site.url}/café", f"{site.url}/no"]).replace("><", ">\n<"),
        "/llms.txt": "# Fernwood\n- [Tea](/thé)\n",
    }
    site.files = {path: text.replace("\n", ending).encode(encoding) for path, text in lists.items()}
    site.files |= {path: page(path) for path in ("/", "/café", "/thé", "/no")}
    assert sync({"site": site.url}) == {"/", "/café", "/thé"}


def test_the_markdown_twin_of_a_page_is_not_read(site, sync):
    twins = {"/docs/install.md": "# Twin\n\nText.", "/docs/extra.md": "# Extra\n\nText."}
    site.files = MANUAL | twins | {"/llms.txt": "[a](/docs/install.md) [b](docs/extra.md)"}
    assert sync({"site": f"{site.url}/docs/"}) == TITLES | {"Extra"}


def test_robots_and_noindex_are_obeyed(site, sync):
    site.files = {
        "/robots.txt": "User-agent: x\nDisallow: /\nUser-agent: *\nDisallow: /*-draft$\nDisallow: /in\nAllow: /in/ok",
        "/": page("Home", links=["a-draft", "in/no", "in/ok", "quiet", "header", "hop", "pictures"]),
        **{path: page(path) for path in ("/a-draft", "/in/no", "/in/ok", "/behind")},
        "/quiet": page("Quiet", links=["behind"], head='<meta name="ROBOTS" content="NOINDEX, follow">'),
        "/pictures": page("Pictures", head='<meta name="robots" content="max-image-preview: none">'),
    }
    site.pages |= {"/header": Page(page("Header"), headers={"X-Robots-Tag": "noindex"}), "/hop": redirect("/in/no")}
    assert sync({"site": site.url}) == {"Home", "/in/ok", "/behind", "Pictures"}
    assert {"/a-draft", "/in/no"}.isdisjoint(site.asked())


@pytest.mark.parametrize(
    ("robots", "cause"), [("User-agent: Kibitz\nDisallow: /", "robots.txt forbids"), (Page("", 503), "It is down")]
)
def test_no_page_is_asked_for_without_leave(site, sync, robots, cause):
    site.files, site.pages["/robots.txt"] = MANUAL, robots
    with pytest.raises(InvalidInputError, match=cause):
        sync({"site": site.url})
    assert set(site.asked()) == {"/robots.txt"}


NOINDEX = '<meta name="robots" content="noindex, nofollow">'


def test_a_site_that_is_all_noindex_is_read_since_its_owner_named_it(site, sync):
    site.files = {"/": page("Home", links=["a", "b.pdf"], head=NOINDEX), "/a": page("A", head=NOINDEX)}
    site.files["/b.pdf"] = pdf(["Oil the hinge."])
    assert (sync({"site": site.url}), sync()) == ({"Home", "A", "b"},) * 2


def test_a_site_that_turns_noindex_gives_its_hidden_pages_only_if_its_owner_says_so(site, sync):
    site.files = {"/": page("Home", links=["a"]), "/a": page("A", links=["b"], head=NOINDEX), "/b": page("B")}
    assert sync({"site": site.url}) == {"Home"}
    site.files = {"/": page("Home", links=["a"], head=NOINDEX), "/a": page("A", head=NOINDEX)}
    assert sync() == {"Home"}
    assert "ignore_noindex: true" in sync.told
    assert sync({"site": site.url, "ignore_noindex": True}) == {"Home", "A"}


def test_the_crawl_delay_and_retry_after_are_waited_for(site, sync):
    site.files = {"/robots.txt": "User-agent: *\nCrawl-delay: 0.05", "/": page("Home", links=["a"])}
    answers = iter([Page("", 429, {"Retry-After": "0.3"}), page("A")])
    site.pages["/a"] = lambda _: next(answers)
    assert sync({"site": site.url}) == {"Home", "A"}
    assert site.visits[-1].at - site.visits[-2].at >= 0.3
    assert site.visits[-2].at - site.visits[0].at >= 0.05 * (len(site.visits) - 3)


def test_only_a_few_requests_are_made_at_once(site, sync):
    open_now, counts = set(), []

    def slow(visit):
        open_now.add(threading.get_ident())
        time.sleep(0.02)
        counts.append(len(open_now))
        open_now.remove(threading.get_ident())
        return page(visit.target)

    site.pages |= {f"/{number}": slow for number in range(12)}
    site.files["/"] = page("Home", links=map(str, range(12)))
    assert len(sync({"site": site.url})) == 13
    assert max(counts) <= client.REQUESTS_AT_ONCE


def test_a_page_is_read_once_however_it_is_spelt_or_repeated(site, sync):
    spellings = ["a?view=wide", "a", "a/", "a/index.html", "a/#top", "a/?utm_source=x", "copy", "print", "themed"]
    site.files = {
        "/": page("Home", links=spellings),
        **dict.fromkeys(["/a/", "/a/index.html", "/copy"], page("A")),
        "/print": page("A, to print", head='<link rel="canonical" href="https://production.invalid/a/">'),
        "/themed": page("Themed", head='<link rel="canonical" href="/">'),
    }
    assert sync({"site": site.url}) == {"Home", "A", "Themed"}
    assert [each.source for each in sync.bundle.sections if each.title == "A"] == [f"{site.url}/a/"]
    assert "/a/index.html" not in site.asked()


@pytest.mark.parametrize("link", ["?month={number}", "/days/{number}", "more/"])
def test_a_loop_ends_and_is_named(site, sync, monkeypatch, link):
    monkeypatch.setattr(crawl, "MAX_SERIES", 5)
    numbers = itertools.count()
    site.pages["*"] = lambda visit: page(visit.target, links=[link.format(number=next(numbers)), "/real"])
    assert "/real" in sync({"site": site.url})
    assert "go on without end" in sync.told
    assert len(site.visits) < 25


def test_a_site_that_answers_every_address_alike_is_not_walked(site, sync):
    site.files["/"] = site.pages["/"] = page("Home", links=["lost/"])
    site.pages["*"] = page("Not found", links=["a/", "b/", "c/"])
    sync({"site": site.url})
    assert len(site.visits) < 25


@pytest.mark.parametrize("has_sitemap", [False, True])
@pytest.mark.parametrize(
    ("keys", "titles"),
    [
        ({"exclude": "use/"}, {"Manual", "Install"}),
        ({"exclude": ["/docs/use/**", "install/"]}, {"Manual"}),
        ({"include": "*.html"}, {"Play"}),
        ({"include": "use/**", "exclude": "**/play*"}, {"Use"}),
    ],
)
def test_globs_choose_pages(site, sync, keys, titles, has_sitemap):
    site.files = MANUAL | ({"/sitemap.xml": sitemap(site.url + path for path in MANUAL)} if has_sitemap else {})
    assert sync({"site": f"{site.url}/docs/", **keys}) == titles


def test_a_linked_pdf_is_read_and_a_damaged_or_huge_one_is_named(site, sync, monkeypatch):
    monkeypatch.setattr(client, "MAX_PAGE_BYTES", 5000)
    files = {"/assets/guide.pdf": pdf(["Oil the hinge."]), "/docs/cut.pdf": b"%PDF-1.7 ", "/docs/big.pdf": b"0" * 5001}
    site.files = files | {"/docs/": page("Manual", links=[*files, "setup.bin"])}
    site.pages["/docs/setup.bin"] = Page(b"0" * 9999, headers={"Content-Type": "application/octet-stream"})
    sync({"site": f"{site.url}/docs/"})
    assert "Oil the hinge." in [section.text for section in sync.bundle.sections]
    assert [each.cause.partition(": ")[0] for each in sync.bundle.unread] == [
        f"{site.url}/docs/{name}.pdf" for name in ("big", "cut")
    ]


CHAPTERS = {
    "Oil": "Put two drops of oil on the hinge each spring.",
    "Wash": "Rinse the lid in warm water and let it dry.",
    "Store": "Keep the kettle in a dry place for the winter.",
}


@pytest.mark.parametrize(
    ("printed", "kept"),
    [
        ([*CHAPTERS.values()], []),
        ([*CHAPTERS.values(), "The warranty lasts for five years."], ["The warranty lasts for five years."]),
        ([CHAPTERS["Oil"].replace("spring", "week")], [CHAPTERS["Oil"].replace("spring", "week")]),
    ],
)
def test_a_manuals_own_download_adds_only_what_its_pages_lack(site, sync, printed, kept):
    site.files = {f"/{title}": page(title, f"<p>{text}") for title, text in CHAPTERS.items()}
    site.files |= {"/": page("Home", links=[*CHAPTERS, "all.pdf"]), "/all.pdf": pdf(*([text] for text in printed))}
    for _ in range(2):
        assert sync({"site": site.url}) - {"all"} == {"Home", *CHAPTERS}
        assert [section.text for section in sync.bundle.sections if section.source.endswith(".pdf")] == kept


def test_the_source_of_a_page_is_no_second_document(site, sync):
    site.files = {
        "/": page("Home", links=["use.html", "index.md"]),
        "/use.html": page("Use", links=["_sources/use.rst.txt", "use.md"]),
        "/_sources/use.rst.txt": "Use\n===\n\nAll about ``Use``.",
        "/use.md": "# Use\n\nAll about **Use**.",
        "/index.md": "# Notes\n\nOf another kind.",
    }
    sync({"site": site.url})
    assert [section.source.removeprefix(site.url) for section in sync.bundle.sections] == [
        "/",
        "/index.md",
        "/use.html",
    ]


@pytest.mark.parametrize("entry", [lambda url: {"site": url}, str])
@pytest.mark.parametrize(("charset", "text"), [("shift_jis", "設定を開く"), ("koi8-r", "Настройки"), ("utf-16", "é")])
def test_the_charset_of_the_response_overrules_that_of_the_page(site, sync, entry, charset, text):
    content = page("Home", f"<p>{text}</p>", head='<meta charset="windows-1252">').encode(charset)
    site.pages["/"] = Page(content, headers={"Content-Type": f"text/html; charset={charset}"})
    sync(entry(site.url))
    assert [section.text for section in sync.bundle.sections] == [text]


@pytest.mark.parametrize("entry", [lambda url: {"site": url}, str])
def test_a_site_that_needs_javascript_is_called_so(site, sync, entry):
    shell = '<title>App</title><noscript><p>Turn it on.</p></noscript><div id="app">Loading</div><script src="a.js">'
    site.files["/"] = f"<!doctype html>{shell}</script>"
    with pytest.raises(InvalidInputError, match="needs JavaScript"):
        sync(entry(site.url))


def test_nothing_that_a_site_says_leads_to_another_private_address(site, sync):
    with WebServer() as other:
        site.files = {
            "/": page("Home", links=[f"{other.url}/a", f"{other.url}/a.pdf", "hop"], head=f'<base href="{site.url}">'),
            "/robots.txt": f"Sitemap: {other.url}/map.xml",
            "/sitemap.xml": sitemap([f"{other.url}/part.xml"], "sitemap"),
        }
        site.pages |= {"/hop": redirect(other.url), "/llms.txt": redirect(other.url), "/away": redirect(other.url)}
        assert sync({"site": site.url}) == {"Home"}
        assert "private address" in sync.told
        with pytest.raises(InvalidInputError, match="private address"):
            sync({"site": f"{site.url}/away"})
        assert other.visits == []


def test_the_secrets_of_an_address_are_sent_and_never_shown(site, sync):
    site.files = dict(MANUAL)
    site.pages["/docs/install"] = Page("", 500)
    sync({"site": f"http://ann:s3cret@127.0.0.1:{site.port}/docs/?key=s3cret"})
    assert {visit.headers["Authorization"] for visit in site.visits} == {"Basic YW5uOnMzY3JldA=="}
    assert "s3cret" not in repr(sync.bundle)

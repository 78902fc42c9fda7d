"""What a second read of a site asks for, drops and keeps."""

import pytest

from kibitz.shared.authoring.knowledge import copy_files
from kibitz.shared.authoring.sites import client, pages
from tests.support.sites import page, sitemap
from tests.support.web_server import Page, redirect

TITLES = {"Home", "Hub", "Leaf", "Listed"}


@pytest.fixture(autouse=True)
def first(site, sync):
    site.files = {
        "/": page("Home", links=["hub"]),
        "/hub": page("Hub", links=["leaf"]),
        "/leaf": page("Leaf"),
        "/listed": page("Listed"),
        "/sitemap.xml": sitemap([f"{site.url}/listed"]),
    }
    assert sync({"site": site.url}) == TITLES
    site.sent.clear()
    site.visits.clear()
    return sync.bundle


def test_only_a_changed_page_is_sent_again(site, sync, first):
    sync()
    assert (sync.bundle, site.sent) == (first, [])
    site.files["/leaf"] = page("New leaf")
    assert (sync(), site.sent) == (TITLES - {"Leaf"} | {"New leaf"}, ["/leaf"])


def test_a_page_with_no_etag_is_asked_for_by_date_and_parsed_only_if_it_differs(site, sync, monkeypatch):
    date = "Tue, 01 Sep 2026 10:00:00 GMT"
    site.pages["/leaf"] = Page(page("Leaf"), headers={"Last-Modified": date})
    sync()
    monkeypatch.setattr(pages, "read_sections", None)
    assert (sync(), sync.told) == (TITLES, "")
    assert [each.headers["If-Modified-Since"] for each in site.visits if each.target == "/leaf"] == [None, date]


def test_another_release_or_a_damaged_copy_reads_every_page_again(site, sync, monkeypatch):
    monkeypatch.setattr(copy_files, "_CODE", "newer")
    assert (sync(), len(site.sent)) == (TITLES, 5)
    [file] = (sync.folder / ".data/documents").iterdir()
    file.write_bytes(file.read_bytes()[:-20])
    assert (sync(), len(site.sent)) == (TITLES, 10)


@pytest.mark.parametrize(
    ("path", "answer", "gone"),
    [
        ("/leaf", Page("", 404), {"Leaf"}),
        ("/hub", Page("", 410), {"Hub", "Leaf"}),
        ("/hub", page("Hub"), {"Leaf"}),
        ("/hub", redirect("/leaf", 301), {"Hub"}),
        ("/sitemap.xml", sitemap([]), {"Listed"}),
        ("/robots.txt", "User-agent: *\nDisallow: /leaf", {"Leaf"}),
    ],
)
def test_a_page_that_has_gone_is_dropped(site, sync, path, answer, gone):
    site.pages[path] = answer
    assert (sync(), sync.told) == (TITLES - gone, "")


@pytest.mark.parametrize("path", ["/", "/hub", "/sitemap.xml", "/robots.txt", "*"])
@pytest.mark.parametrize("answer", [Page("", 500), Page("<url", headers={"Content-Length": "99"})])
def test_a_failure_drops_nothing_and_is_named(site, sync, first, path, answer):
    site.pages[path], working = answer, site.pages["*"]
    sync()
    assert sync.bundle.sections == first.sections
    assert site.url + path.strip("*") in sync.told
    assert "last good copy stays" in sync.told
    site.pages = {"*": working}
    assert (sync(), sync.told) == (TITLES, "")


@pytest.mark.parametrize(
    "answers",
    [
        {"*": Page("", 404)},
        {"*": Page("", 403)},
        {"*": page("Back soon")},
        {"*": redirect("/sign-in"), "/sign-in": page("Sign in", links=["terms"]), "/terms": page("Terms")},
        {"/": Page("", 404), "/sitemap.xml": Page("", 404)},
        {"/hub": redirect("/hub")},
        {"/hub": redirect("/")},
        {"/hub": ""},
        {"/hub": '<!doctype html><title>Just a moment</title><script src="check.js"></script>'},
        {"/sitemap.xml": ""},
        {"/sitemap.xml": "<urlset><url><loc>http"},
    ],
)
def test_a_broken_site_drops_nothing(site, sync, first, answers):
    site.pages |= answers
    sync()
    assert sync.bundle.sections == first.sections
    assert site.url in sync.told


def test_a_site_whose_address_leads_to_a_new_version_is_followed(site, sync):
    site.files |= {"/2/": page("Home", links=["new"]), "/2/new": page("New")}
    site.pages["/"] = redirect("/2/")
    assert (sync(), sync.told) == ({"Home", "New"}, "")


def test_a_site_that_asks_for_a_long_wait_is_left_alone(site, sync):
    site.pages["/hub"] = Page("", 429, {"Retry-After": "3600"})
    assert sync() == TITLES
    site.visits.clear()
    assert (sync(), site.visits) == (TITLES, [])
    assert "limiting the rate" in sync.told


def test_a_limit_costs_no_page_that_the_agent_has(site, sync, monkeypatch):
    site.files |= {"/": page("Home", links=["a", "b", "hub"]), "/a": page("A"), "/b": page("B")}
    assert sync({"site": site.url, "max_pages": 5}) == TITLES | {"A"}
    assert "more than 5 pages" in sync.told
    assert len(sync({"site": site.url, "max_pages": 2})) == 2


def test_a_crawl_that_runs_out_of_time_drops_nothing(site, sync, monkeypatch):
    monkeypatch.setattr(client, "MAX_SECONDS", 1)
    site.files["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.3"
    assert sync() == TITLES
    assert "takes more than" in sync.told


def test_a_site_that_goes_down_midway_is_not_asked_for_every_page(site, sync):
    site.files["/sitemap.xml"] = sitemap(f"{site.url}/{number}" for number in range(200))

    def crash(_):
        site.pages["*"] = Page("", 502)
        return site.pages["*"]

    site.pages["/0"] = crash
    assert sync() == TITLES
    assert len(site.visits) < 60


def test_a_url_that_fails_is_a_warning_and_keeps_its_last_good_copy(site, sync):
    assert sync(f"{site.url}/hub", f"{site.url}/listed", f"{site.url}/never") == {"Hub", "Listed"}
    assert f"{site.url}/never: the server answered 404" in sync.told
    del site.files["/hub"]
    assert (sync(), site.sent) == ({"Hub", "Listed"}, ["/hub", "/listed"])
    assert f"{site.url}/hub: the server answered 404. The last good copy stays." in sync.told

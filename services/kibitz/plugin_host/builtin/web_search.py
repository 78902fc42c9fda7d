"""Searches the web and the news, with SearXNG or SerpAPI."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from kibitz.shared.plugins import Context, Options, ToolError, tool
from kibitz.shared.web.fetch import fetch

Query = Annotated[str, "A few keywords.", Field(min_length=1, max_length=500)]
Hit = dict[str, str]


class SearchOptions(Options):
    provider: Literal["searxng", "serpapi"] | None = None
    """SearXNG if there is a `url`, and otherwise SerpAPI."""
    url: str = ""
    api_key_variable: str = "SERPAPI_KEY"
    results: int = Field(6, ge=1, le=20)

    @model_validator(mode="after")
    def _searxng_has_url(self) -> Self:
        if self.provider == "searxng" and not self.url:
            raise ValueError("SearXNG needs a `url`")
        return self


@tool
async def web_search(query: Query, options: SearchOptions, context: Context) -> list[Hit]:
    """Search the web. Gives the titles, links and snippets of pages."""
    return await _search(query, options, context, news=False)


@tool
async def news_search(query: Query, options: SearchOptions, context: Context) -> list[Hit]:
    """Search recent news. Gives the headlines, links, snippets and dates of articles."""
    return await _search(query, options, context, news=True)


async def _search(query: str, options: SearchOptions, context: Context, *, news: bool) -> list[Hit]:
    uses_searxng = options.provider == "searxng" or (options.provider is None and options.url)
    hits = await (_searxng if uses_searxng else _serpapi)(query, options, context, news)
    return hits[: options.results]


async def _searxng(query: str, options: SearchOptions, context: Context, news: bool) -> list[Hit]:
    url = options.url.rstrip("/").removesuffix("/search") + "/search"
    asked = {"q": query, "format": "json", "categories": "news" if news else "general", "language": context.language}
    fetched = await fetch(url, query=asked, trusted=[url])
    if fetched.status == 403:
        raise ToolError("SearXNG refused. Its owner must list `json` under `search.formats` in settings.yml.")
    return [_hit(found, "url", "content", "publishedDate") for found in fetched.json().get("results", [])]


async def _serpapi(query: str, options: SearchOptions, context: Context, news: bool) -> list[Hit]:
    if not (key := context.secret(options.api_key_variable)):
        raise ToolError(f"Search needs {options.api_key_variable} to be set, or the `url` of a SearXNG server.")
    url = (options.url or "https://serpapi.com").rstrip("/") + "/search.json"
    asked = {"engine": "google", "q": query, "hl": context.language, "api_key": key} | ({"tbm": "nws"} if news else {})
    answer = (await fetch(url, query=asked, trusted=[url])).json()
    if "error" in answer:
        raise ToolError(str(answer["error"]))
    results = answer.get("news_results" if news else "organic_results", [])
    return [_hit(found, "link", "snippet", "date") for found in results]


def _hit(found: dict[str, Any], link: str, snippet: str, date: str) -> Hit:
    keys = {"title": "title", "link": link, "snippet": snippet, "date": date}
    return {ours: found[theirs] for ours, theirs in keys.items() if found.get(theirs)}

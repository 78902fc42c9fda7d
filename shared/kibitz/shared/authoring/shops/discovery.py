"""From any address of a shop, finds its platform, its name, its contact and its policies."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from kibitz.shared.authoring.shops.client import ShopClient
from kibitz.shared.authoring.shops.listing import Platform
from kibitz.shared.authoring.shops.pages import is_document, page_sections
from kibitz.shared.authoring.shops.platforms import PLATFORMS
from kibitz.shared.authoring.sites.responses import LockedError, NotThereError, PassingError
from kibitz.shared.authoring.sites.web_page import WebPage, is_html
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.web.urls import origin, shown

MAX_PAGES = 30
_LONGEST_CONTACT = 200
_SHOP_MARKS = "//script[contains(., 'Shopify.shop')] | //@*[contains(., 'woocommerce')]"
_API_PATHS = ("/products.json", "/wc/store/v1/products")


class NotAShopError(InvalidInputError):
    """The address has a web site, which is no shop that can be read."""

    def __init__(self, url: str) -> None:
        super().__init__(f"{shown(url)}: this is a web site, and no shop's product API answers there.")
        self.url = url


@dataclass(frozen=True)
class FoundShop:
    platform: Platform
    url: str
    name: str
    language: str
    """As its home page says."""
    contact: str
    pages: list[str]


async def discover(url: str) -> FoundShop | None:
    """None if the address has a file, such as a table or a feed."""
    fetched = await ShopClient(origin(url)).start_of(url)
    if not (is_html(fetched) or urlsplit(url).path.endswith(_API_PATHS)):
        return None
    if found := await _recognise(fetched.url, WebPage(fetched)):
        return await _describe(*found)
    if is_html(fetched):
        raise NotAShopError(url)
    return None


async def _recognise(url: str, page: WebPage) -> tuple[Platform, ShopClient] | None:
    # A WordPress may be in a folder, and each of its pages says where.
    api = page.first("//link[@rel='https://api.w.org/']/@href")
    folder = api.partition("?")[0].removesuffix("index.php").rstrip("/").removesuffix("/wp-json")
    client = ShopClient(folder if f"{folder}/".startswith(f"{origin(url)}/") else origin(url))
    is_known = bool(page.first(_SHOP_MARKS))
    for platform in [PLATFORMS["woocommerce"]] if api else PLATFORMS.values():
        try:
            await platform.answers(client)
        except NotThereError:
            continue
        except (LockedError, PassingError):
            if is_known:  # Many other sites forbid, or fail at, every address that they do not have.
                raise
        else:
            return platform, client
    return None


async def _describe(platform: Platform, client: ShopClient) -> FoundShop:
    home = WebPage(await client.start_of(f"{client.url}/"))
    links, name = home.links()[::-1], ""  # The last first, since policies and contacts are in the footer.
    with suppress(NotThereError, LockedError):
        name = await platform.shop_name(client)
    pages = []
    own = (url for url in await platform.pages(client, links) if url.startswith(f"{client.url}/"))
    for url in list(dict.fromkeys(own))[:MAX_PAGES]:
        try:
            fetched = await client.get(url)
            if is_document(page := WebPage(fetched)) and page_sections(url, fetched):
                pages.append(url)
                links += page.links()[::-1]
        except InvalidInputError as error:
            if isinstance(error, PassingError):
                pages.append(url)  # Each sync tries it again.
    name = name or home.site_name or home.first("//title")
    return FoundShop(platform, client.url, name[:100], home.first("/html/@lang"), _contact(links, pages), pages)


def _contact(links: Sequence[str], pages: Sequence[str]) -> str:
    """The first address and the first number that the shop links to, or else its contact page."""
    found = [
        next(filter(None, (unquote(urlsplit(link).path).strip() for link in links if link.startswith(scheme))), "")
        for scheme in ("mailto:", "tel:")
    ]
    written = ", ".join(each for each in found if 0 < len(each) <= _LONGEST_CONTACT)
    return written or next((url for url in pages if "contact" in url and len(url) <= _LONGEST_CONTACT), "")

"""The tools' arguments. Whatever else the protocol lets a caller send is accepted, and ignored."""

from typing import Annotated, Generic, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from kibitz.gateway.http.mcp.tool import MAX_PAGE, MAX_QUERY_CHARACTERS
from kibitz.gateway.http.mcp.ucp.money import MAX_AMOUNT
from kibitz.shared.platform.storable import storable

MAX_IDS = 50

_Text = Annotated[str, Field(max_length=1000), AfterValidator(storable)]
_Amount = Annotated[int, Field(ge=0, le=MAX_AMOUNT)]


class Platform(BaseModel):
    profile: str = Field(description="The address of the caller's profile. It is never fetched.")


class Meta(BaseModel):
    platform: Platform | None = Field(None, alias="ucp-agent")


class PriceFilter(BaseModel):
    """In minor units: 10000 is 100 dollars."""

    min: _Amount | None = None
    max: _Amount | None = None


class Filters(BaseModel):
    model_config = ConfigDict(extra="allow")

    categories: list[_Text] = Field([], max_length=50, description="Any of these, as products' `categories` give them.")
    price: PriceFilter = PriceFilter()


class Context(BaseModel):
    currency: _Text = Field("", description="The ISO 4217 code of `filters.price`. By default the shop's own.")


class Pagination(BaseModel):
    cursor: str = Field("", pattern=r"^[0-9]{0,9}$", description="From the last page's `pagination`.")
    limit: int = Field(10, ge=1, description=f"At most {MAX_PAGE} are given.")


class Filtered(BaseModel):
    filters: Filters = Filters()
    context: Context = Context()


class Search(Filtered):
    query: Annotated[str, Field(max_length=MAX_QUERY_CHARACTERS), AfterValidator(storable)] = ""
    pagination: Pagination = Pagination()

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not (self.query.strip() or self.filters.model_fields_set):
            raise ValueError("give a `query`, `filters` or both")
        return self


class Lookup(Filtered):
    ids: list[_Text] = Field(min_length=1, max_length=MAX_IDS, description="Product ids, variant ids or SKUs.")


class SelectedOption(BaseModel):
    name: _Text
    label: _Text


class Detail(Filtered):
    id: _Text = Field(description="A product id, a variant id or a SKU.")
    selected: list[SelectedOption] = Field([], max_length=20)
    preferences: list[_Text] = Field([], max_length=20, description="Option names. The last is given up first.")

    @model_validator(mode="after")
    def _names_each_option_once(self) -> Self:
        if len({each.name.casefold() for each in self.selected}) < len(self.selected):
            raise ValueError("`selected` may name each option once")
        return self


Request = TypeVar("Request", bound=Filtered)


class Call(BaseModel, Generic[Request]):
    meta: Meta | None = None
    catalog: Request

"""The selectors of shop.toml's `[crawl]` table: for each field, `css` or `css@attribute`."""

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from footfall.data.products.variants import attribute_name
from footfall.errors import FootfallError
from footfall.logs.shop import Shop


def selectors_of(shop: Shop) -> dict[str, str]:
    for name, selector in shop.crawl.items():
        if not _is_selector(selector):
            raise FootfallError(
                f'{name} under [crawl] is not a CSS selector. Write lines such as allergens = ".allergens li".'
            )
    return {attribute_name(name): selector for name, selector in shop.crawl.items()}


def split_selector(selector: str) -> tuple[str, str | None]:
    """`img.main@src` is the attribute `src` of what `img.main` selects."""
    css, at, attribute = selector.rpartition("@")
    return (css, attribute) if at and "]" not in attribute else (selector, None)


def _is_selector(selector: object) -> bool:
    if not isinstance(selector, str):
        return False
    try:
        LexborHTMLParser("<p>").css(split_selector(selector)[0])
    except SelectolaxError:
        return False
    return True

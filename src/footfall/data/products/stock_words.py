"""The words in which shops say whether a product can be ordered."""

import re

from footfall.data.tables.table import header_key, header_keys

# With the languages in which spreadsheets most often write TRUE and FALSE.
_YES = header_keys("true yes y x wahr vrai verdadero vero waar ja oui si sí")
_NO = header_keys("false no n falsch faux falso onwaar nein non nee")
# Google Merchant's and schema.org's terms among them. Each may go on, as in "sold out until 3 May".
_AVAILABLE = header_keys(
    "in_stock available pre_order pre_sale back_order on_backorder made_to_order build_to_order online_only limited "
    "low_stock auf_lager lieferbar vorrätig en_stock disponible op_voorraad"
)
_UNAVAILABLE = header_keys(
    "out_of_stock not_in_stock no_stock sold_out unavailable not_available discontinued in_store_only "
    "nicht_auf_lager nicht_lieferbar nicht_vorrätig ausverkauft rupture épuisé agotado esaurito uitverkocht"
)
_WITHDRAWN = header_keys("draft archived unlisted unpublished private pending trash hidden inactive disabled")
_COUNT = re.compile(r"([-\u2212(]?)(\d[\d.,]*)")


def stock_flag(text: str) -> bool | None:
    """Whether words such as "sold out", or a count, say that a product can be ordered."""
    key = header_key(text.rpartition("schema.org/")[2])
    if header_key(text.partition(",")[0]) in _NO or key == "reserved" or _is_sold_out(key):
        return False
    if count := _COUNT.search(text):
        is_negative = bool(count[1]) and count.start() == 0
        return not is_negative and any(character.isdecimal() and int(character) for character in count[2])
    return True if key in _YES or key.startswith(_AVAILABLE) else None


def is_withdrawn(text: str) -> bool:
    """Whether the cell of a column such as `status`, `active` or `published` says that a product is not on show."""
    key = header_key(text)
    return key in (*_NO, *_WITHDRAWN, "0", "00") or _is_sold_out(key)


def _is_sold_out(key: str) -> bool:
    return any(word in key for word in _UNAVAILABLE)

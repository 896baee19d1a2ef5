"""URLs as routes see them: a decoded path, and the query as it was sent."""

import unicodedata
from urllib.parse import unquote

import polars as pl

from footfall.logs.rewriting import replace_rare, rewrite

# Stands for %2F, which belongs to a segment and does not end it.
ENCODED_SLASH = "\uffff"

_ASSET = (
    r"(?i)\.(?:css|m?js|map|json|xml|txt|ico|gif|jpe?g|png|svg|webp|avif|bmp|woff2?|[ot]tf|eot|mp[34]|webm|pdf|zip"
    r"|webmanifest|wasm)$"
)
# An e-mail address, a network address, a signed token, part of a query, a control character, or a long text.
PERSONAL = (
    r"@[^@\s]*\.\w|%40|(?:^|[^\d.])\d{1,3}(?:\.\d{1,3}){3}(?:$|[^\d.])|(?:[[:xdigit:]]{0,4}:){3}|[[:xdigit:]]::"
    r"|eyJ[\w-]+\.|[?&;][\w-]+=|[\x00-\x1f]"
)
_LONGEST_NAME = 300


def split_urls(urls: pl.Series) -> pl.DataFrame:
    """The `path` and `query` of absolute or relative URLs."""
    urls = replace_rare(replace_rare(urls, r"^(?:[A-Za-z]+://)?[^/?]+", ""), "#.*", "")
    paths, queries = urls.str.splitn("?", 2).struct.unnest()
    # Java servers put the visitor's session id into the path, after a semicolon.
    paths = replace_rare(replace_rare(paths, r";\w+=[^/]*", ""), "//+", "/")
    paths = rewrite(paths, "%", lambda path: decode(path.replace("%2F", ENCODED_SLASH).replace("%2f", ENCODED_SLASH)))
    return pl.DataFrame({"path": paths.replace("", "/"), "query": queries.fill_null("")})


def decode(text: str) -> str:
    return unicodedata.normalize("NFC", unquote(text))


def is_asset(path: pl.Expr) -> pl.Expr:
    return path.str.contains(_ASSET)


def looks_personal(text: pl.Expr) -> pl.Expr:
    return text.str.contains(PERSONAL) | (text.str.len_bytes() > _LONGEST_NAME)


def site_name(host: pl.Expr) -> pl.Expr:
    return host.str.to_lowercase().str.replace_all(r"^www\.|:\d+$", "")

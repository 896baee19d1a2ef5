"""The records of an XML file, such as a feed's items or a sitemap's URLs, without holding the whole tree."""

from codecs import BOM_UTF8
from collections.abc import Collection, Iterator
from typing import IO, NoReturn
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.parsers import expat

from footfall.errors import FootfallError

_CHUNK_BYTES = 1 << 16  # few enough elements that they die young, before the garbage collector looks at them
_DEEPEST_RECORD = 4


def local_name(tag: str) -> str:
    return tag.rpartition("}")[2].lower()


def xml_records(file: IO[bytes], name: str, tags: Collection[str]) -> Iterator[Element]:
    """The outermost elements with these local names. Nothing that the file refers to is ever fetched or expanded."""
    builder = TreeBuilder()
    document = builder.start("document", {})  # a handle on the tree while it grows
    parser = XMLParser(target=builder)
    prolog = _prolog_guard(name)
    try:
        chunk = file.read(_CHUNK_BYTES).removeprefix(BOM_UTF8).lstrip()
        while chunk:
            if not len(document):
                prolog.Parse(chunk)
            parser.feed(chunk)
            yield from _take_records(document, tags, growing=True)
            chunk = file.read(_CHUNK_BYTES)
        parser.close()
    except FootfallError:
        raise
    except (ParseError, expat.ExpatError, LookupError, ValueError) as error:
        raise FootfallError(
            f"{name} is not well-formed XML ({error}). Is it cut short, or has it a bare & or an entity of HTML?"
        ) from error
    yield from _take_records(document, tags, growing=False)


def _prolog_guard(name: str) -> expat.XMLParserType:
    """Entities can be declared only before the first element. They can blow up in size or name other files."""

    def refuse(*_: object) -> NoReturn:
        raise FootfallError(f"{name} declares XML entities, which footfall does not expand. Remove its <!DOCTYPE>.")

    guard = expat.ParserCreate()
    guard.EntityDeclHandler = refuse
    return guard


def _take_records(parent: Element, tags: Collection[str], growing: bool, depth: int = 0) -> Iterator[Element]:
    """Remove the finished children, and yield the records among them. The last child may be unfinished."""
    children = parent[:]
    for child in children:
        unfinished = growing and child is children[-1]
        if local_name(child.tag) in tags:
            if not unfinished:
                yield child
        elif depth < _DEEPEST_RECORD:
            yield from _take_records(child, tags, unfinished, depth + 1)
    del parent[: len(children) - growing]

"""`footfall recommend`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from footfall.cli.options import Budget, Columns, ExcludeSeen, FeedFile, Json, MerchandisingFile, Threads
from footfall.cli.output import print_json, printable, refuse_overwriting, say
from footfall.errors import FootfallError

if TYPE_CHECKING:
    from footfall.data.vocabulary import Vocabulary
    from footfall.models.model import Model
    from footfall.models.results import Recommendations


def recommend(
    model: Path,
    /,
    *events: str,
    k: Annotated[int, Parameter(name=["-k", "--k"])] = 5,
    budget: Budget = None,
    explain: bool = False,
    sessions: Path | None = None,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    category: str | None = None,
    exclude: list[str] | None = None,
    exclude_seen: ExcludeSeen = False,
    exclude_basket: Annotated[bool | None, Parameter(negative="--keep-basket")] = None,
    merchandising: MerchandisingFile = None,
    feed: FeedFile = None,
    columns: Columns = Columns(),
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Recommend products to one visitor, or to each session of a table.

    Example: `footfall recommend shop.model "category:Apparel" blue-cap --explain`

    Parameters
    ----------
    model
        The file that `footfall train` wrote.
    events
        The visit so far, earliest first: ITEM (a view), view:ITEM, cart:ITEM, purchase:ITEM or "category:A > B".
    k
        The length of a list.
    explain
        Give the reasons for each product.
    sessions
        An event table. Each of its sessions gets a list, as rows of session_id, rank, item_id, score.
    output
        With `--sessions`: the .csv, .parquet or .xlsx file to write. By default CSV goes to standard output.
    category
        Only products of this category and those below it.
    exclude
        A product to leave out. May be given several times.
    exclude_basket
        Whether to leave out the products in the basket, which is the default under the basket goal.
    """
    from footfall.models.registry import load

    if sessions is not None and (events or explain):
        raise FootfallError("--sessions makes a table of lists, so it cannot go with events or --explain.")
    if sessions is None and output is not None:
        raise FootfallError("--output is for the table that --sessions makes. For one visitor, use --json.")
    loaded = load(model)
    if merchandising or feed:
        loaded = loaded.merchandise(merchandising, feed=feed)
    asked = {"k": k, "budget": budget, "category": category, "exclude": exclude or ()}
    asked |= {"exclude_seen": exclude_seen, "exclude_basket": exclude_basket}
    if sessions is not None:
        refuse_overwriting(output, model, sessions, feed)
        _for_sessions(loaded, sessions, columns, output, json, threads=threads, **asked)
    else:
        _for_visitor(loaded, events, json, explain=explain, **asked)


def _for_visitor(model: "Model", events: tuple[str, ...], json: bool, **asked: Any) -> None:
    items = model.recommend(events, **asked)
    if items.known_events < len(events):
        _name_unknown(model.recommender.vocabulary, events)
    if asked["category"] and model.recommender.vocabulary.category(asked["category"]) is None:
        say(f"The model has no category {asked['category']!r}, so the list is empty.")
    elif not items.known_events:
        say("With no known event to go by, these are the popular products.")
    if json:
        print_json(items.to_dict())
        return
    print(as_lines(items), end="")
    if not items.complete:
        say("The budget ended before the model had finished: this is the best list so far.")


def _name_unknown(vocabulary: "Vocabulary", events: tuple[str, ...]) -> None:
    by_title = dict(zip(map(str.casefold, vocabulary.titles.to_list()), vocabulary.item_ids, strict=True))
    for event in events:
        if not len(vocabulary.encode([event])):
            item_id = by_title.get(event.casefold()) if event else None
            remedy = f" It is the title of {item_id!r}: give that id." if item_id else ""
            remedy = f" Write a category as 'category:{event}'." if vocabulary.category(event) is not None else remedy
            say(f"Skipped {event!r}, which the model does not know.{remedy}")


def as_lines(items: "Recommendations") -> str:
    width, lines = max((len(item.item_id) for item in items), default=0), []
    for rank, item in enumerate(items, 1):
        title = "" if item.title == item.item_id else item.title
        lines.append(f"{rank:>2}  {item.item_id:<{width}}  {item.score:>8.4g}  {title}".rstrip())
        lines += (f"      - {reason}" for reason in item.reasons)
    return "".join(f"{printable(line)}\n" for line in lines)


def _for_sessions(model: "Model", table: Path, columns: Columns, output: Path | None, json: bool, **asked: Any) -> None:
    from footfall.cli.inputs import read_data
    from footfall.data.table_writing import as_inert_text, check_table_path, write_table

    if output is not None:
        check_table_path(output)
    sessions = read_data([table], columns)
    known = int((model.recommender.vocabulary.encode_sessions(sessions) >= 0).sum())
    say(f"The model knows {known:,} of the {len(sessions.kinds):,} events. It skips the others.")
    lists = model.recommend_batch(sessions, **asked)
    if output is not None:
        write_table(lists, output)
        say(f"Wrote {lists.height:,} rows to {output}.")
    else:
        sys.stdout.write(f"{lists.write_json()}\n" if json else as_inert_text(lists).write_csv())

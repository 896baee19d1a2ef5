"""`footfall mine`."""

import sys
import time
from collections.abc import Iterable
from itertools import chain
from json import JSONEncoder
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from footfall.cli.inputs import read_data
from footfall.cli.options import Cluster, Columns, Json, Threads
from footfall.cli.output import print_json, refuse_overwriting, say
from footfall.mining.limits import MAX_PATTERNS, Kind


def mine(
    file: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    min_support: str | None = None,
    kind: Kind = "closed",
    delta: int | None = None,
    ends_with: str | None = None,
    catalog: Path | None = None,
    max_length: int | None = None,
    max_gap: int | None = None,
    top_k: int | None = None,
    max_patterns: int = MAX_PATTERNS,
    output: Annotated[Path | None, Parameter(name=("--output", "-o"))] = None,
    threads: Threads = None,
    cluster: Cluster = None,
    json: Json = False,
    columns: Columns | None = None,
) -> None:
    """Find frequent, closed or maximal sequential patterns.

    Example: `footfall mine events.csv --min-support 0.5% --ends-with cart -o patterns.csv`

    Parameters
    ----------
    file
        An SPMF file, an event table or a store; `-` is standard input.
    min_support
        The fewest sequences that must contain a pattern: a count, such as 10, or a share, such as 0.5%.
    kind
        Closed patterns have no longer one with the same support; maximal ones have no longer frequent one.
    delta
        Leave out closed patterns that a longer one contains with a support within this many sequences.
    ends_with
        Only patterns that end in this kind of event, such as cart, or in this item, such as `cart:blue-cap`.
    catalog
        A catalogue or feed. Each event then stands for its product and all its attributes, such as `brand=Acme`.
    max_length
        The most items in a pattern.
    max_gap
        The furthest that a pattern's next event may lie from the one before; 1 means contiguous.
    top_k
        Only the k most frequent patterns. Needs no minimum support.
    max_patterns
        Stop, and write nothing, past this many patterns.
    output
        Write the patterns to a .spmf, .csv, .xlsx or .parquet file, instead of printing a table.
    """
    from footfall.mining.api import Job
    from footfall.mining.patterns import describe
    from footfall.mining.search import Query
    from footfall.mining.writing import check_output
    from footfall.runtime.workers import open_workers

    started = time.perf_counter()
    query = Query(1, kind, delta, None, max_length, max_gap, max_patterns)
    if output is not None:
        check_output(output)
        refuse_overwriting(output, file, catalog)

    with open_workers(threads, cluster) as workers:
        data = read_data([file]) if file.is_dir() else file
        job = Job(data, min_support, query, ends_with, top_k, catalog, vars(columns or Columns()))
        if job.input.summary:
            say(job.input.summary)
        patterns = job.collect(workers) if output is None else None
        count = len(patterns or ()) if output is None else job.write(output, workers)

    facts = {
        "count": count,
        "kind": job.kind,
        "min_support": job.query.min_support,
        "sequences": job.input.sequences.size,
    }
    if json and patterns is None:
        print_json(facts | {"output": str(output)})
    elif json:
        _print_listed(facts, patterns or ())
    elif patterns:
        sys.stdout.writelines(patterns.table())
    found = describe(count, job.kind, job.query.min_support, job.input.sequences.size)
    say(f"Found {found}, in {time.perf_counter() - started:.1f} s.{f' Wrote {output}.' if output else ''}")


def _print_listed(facts: dict[str, object], patterns: Iterable[tuple[object, int]]) -> None:
    """One JSON object, written a pattern at a time: millions would not fit in memory as dictionaries."""
    encode = JSONEncoder(ensure_ascii=False).encode
    lines = (
        f'{"," if place else ""}\n  {{"pattern": {encode(items)}, "support": {support}}}'
        for place, (items, support) in enumerate(patterns)
    )
    sys.stdout.writelines(chain([f'{encode(facts)[:-1]}, "patterns": ['], lines, ["\n]}\n"]))

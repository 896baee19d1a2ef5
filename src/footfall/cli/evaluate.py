"""`footfall evaluate`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from footfall.cli.inputs import Data, Window, read_data, read_products, split_window
from footfall.cli.model_options import ModelOptions
from footfall.cli.options import Budget, CatalogFile, Cluster, Columns, ExcludeSeen, Json, ShopFile, Threads, read_share
from footfall.cli.output import print_json


def evaluate(
    *data: Data,
    shop: ShopFile = None,
    catalog: CatalogFile = None,
    model: list[str] | None = None,
    test: Path | None = None,
    test_share: str | None = None,
    split_at: str | None = None,
    folds: int | None = None,
    k: Annotated[int | None, Parameter(name=["-k", "--k"])] = None,
    budget: Budget = None,
    exclude_seen: ExcludeSeen = False,
    window: Window = None,
    options: ModelOptions = ModelOptions(),
    columns: Columns = Columns(),
    threads: Threads = None,
    cluster: Cluster = None,
    json: Json = False,
) -> None:
    """Measure accuracy beside baselines. By default the latest fifth of the sessions is the test.

    Example: `footfall evaluate events.csv --catalog catalog.csv --model blend,rules`

    Parameters
    ----------
    model
        blend (the default), rules or markov. Name several, with commas, to see them side by side.
    test
        Test on this data, and train on all of DATA.
    test_share
        The share of sessions to test on, the latest, such as 0.2 or 20%.
    split_at
        Test on the sessions that start at this date or time (UTC) or later.
    folds
        Cross-validate by session, in this many folds.
    k
        The length of a list. By default 5 for the basket goal and 20 for the next.
    """
    from footfall.evaluation import evaluate as evaluating
    from footfall.models.registry import new_models
    from footfall.runtime.workers import open_workers

    names = [name.strip() for listed in model or ["blend"] for name in listed.split(",")]
    days, rule_window = split_window(window, data, names)
    models = new_models(names, options.given() | rule_window)
    products = read_products(catalog)
    with open_workers(threads, cluster) as workers:
        result = evaluating.evaluate(
            read_data(data, columns, shop, days, workers),
            products,
            model=models,
            test=test and read_data([test], columns, shop, None, workers),
            test_share=None if test_share is None else read_share("test_share", test_share),
            split_at=split_at,
            folds=folds,
            k=k,
            budget=budget,
            exclude_seen=exclude_seen,
            cluster=workers,
        )
    print_json(result.to_dict()) if json else print(result)

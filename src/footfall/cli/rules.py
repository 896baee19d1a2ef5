"""`footfall rules`"""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from footfall.cli.options import Json, read_share
from footfall.cli.output import print_json, printable, refuse_overwriting, say

_ON_SCREEN = 20
# Confidence is a share of cases, and no conversion rate: a visit without a cart event gives the basket goal none.
_SHARES = {
    "basket": "of visitors who {path} and soon after began a basket began it with {outcome}",
    "next": "of the next few steps of visitors who {path} led to {outcome}",
}


def rules(
    model: Path,
    /,
    *,
    item: str | None = None,
    leads_to: str | None = None,
    category: str | None = None,
    search: str | None = None,
    min_support: int = 1,
    min_confidence: str = "0",
    min_lift: float = 0.0,
    max_steps: int | None = None,
    sort: Literal["overview", "strength", "support", "confidence", "lift"] = "overview",
    limit: Annotated[int | None, Parameter(name=["--limit", "-n"])] = None,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    json: Json = False,
) -> None:
    """List a model's rules in plain words.

    Example: `footfall rules shop.model --item blue-cap -o rules.xlsx`

    Parameters
    ----------
    model
        A rules or blend model.
    item
        Only rules that name this product, on either side.
    leads_to
        Only rules that recommend this product.
    category
        Only rules that name this category, or something in it.
    search
        Only rules that have all of these words.
    min_support
        Only rules that held in this many cases.
    min_confidence
        Only rules that held in this share of the cases that they match, such as 0.2 or 20%.
    min_lift
        Only rules that make their outcome this many times as likely as usual.
    max_steps
        Only rules whose condition has at most this many events.
    sort
        What comes first. Strength is confidence, less a margin for rules that rest on few cases. An overview has each
        product's best rule, then each one's second, and favours short ones.
    limit
        The most rules to give. The default is 20 on the screen, and all of them in a file or as JSON.
    output
        Write a .csv, .tsv, .xlsx or .parquet file.
    """
    from footfall.data.table_writing import check_table_path, write_table
    from footfall.models.registry import load
    from footfall.models.rules.listing import list_rules, rule_store_of

    if output:
        check_table_path(output)
        refuse_overwriting(output, model)
    loaded = load(model)
    store = rule_store_of(loaded)
    table = list_rules(
        loaded,
        item=item,
        leads_to=leads_to,
        category=category,
        search=search,
        min_support=min_support,
        min_confidence=read_share("min_confidence", min_confidence),
        min_lift=min_lift,
        max_steps=max_steps,
        sort=sort,
        limit=_ON_SCREEN if limit is None and not (output or json) else limit,
    )
    if output:
        write_table(table, output)
    if json:
        print_json(table.to_dicts())
    elif not output:
        for path, outcome, _, support, confidence, lift in table.iter_rows():
            sentence = printable(_SHARES[store.goal].format(path=path, outcome=outcome))
            print(f"{confidence:4.0%} {sentence} ({support:,} cases, {lift:,.1f} times the usual rate)")
    more = " --limit shows more, and -o writes them all." if limit is None and table.height == _ON_SCREEN else ""
    if leads_to and table.is_empty():
        ending = f"cart:{leads_to}" if store.goal == "basket" else leads_to
        more = f" For rarer paths to it: footfall mine DATA --top-k 20 --ends-with {ending}"
    say(f"{table.height:,} of {store.describe()}{f' written to {output}.' if output else f'.{more}'}")

"""A study's tables, arranged as the report shows them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import polars as pl

from footfall.mining.limits import KINDS, Kind
from footfall.models.rules.model import PAPER_FACTOR
from footfall.report.drawing import Chart
from footfall.studies.grid import factor_name
from footfall.studies.results import Study
from footfall.studies.verdict import ATTRIBUTE_NAMES, WEIGHT_NAMES

_STRATEGY_NAMES = {"indexed": "indexed", "saf": "SAF", "hcf": "HCF", "sahcf": "SAHCF"}
_FORM_NAMES = {"anytime": "anytime", "backoff": "back-off"}
_FAMILY_NAMES = {"sum": "Rules, weights summed", "max": "Rules, highest weight", "markov": "Markov"}


class Level(NamedTuple):
    """A block of the table of designs. A kind that was too large to mine has no cells."""

    name: str
    setting: str
    kinds: Mapping[Kind, list[dict[str, Any]]]


def levels(study: Study) -> list[Level]:
    found = []
    designs = study.designs.filter(pl.col("delta") == 0)
    for attributes, name in ATTRIBUTE_NAMES.items():
        rows = designs.filter(pl.col("attributes") == attributes)
        if rows.is_empty():
            found += [Level(name, "", {kind: [] for kind in KINDS})] * ((attributes, "closed") in study.too_large)
            continue
        for factor in (1.0, PAPER_FACTOR) if attributes == "both" else (1.0,):
            setting = f"support {rows['min_support'][0]:,}, window {rows['window'][0]}"
            setting += f", factor {factor_name(factor)}" if attributes == "both" else ""
            kinds = {kind: rows.filter(kind=kind, factor=factor).to_dicts() for kind in KINDS}
            found.append(Level(name, setting, kinds))
    return found


def factor_chart(study: Study) -> Chart | None:
    rows = study.designs.filter(attributes="both", kind="closed", delta=0)
    places = [factor_name(factor) for factor in rows["factor"].unique(maintain_order=True)]
    return Chart("Recall", "factor", places, _lines(rows, "weight", WEIGHT_NAMES, "recall")) if places else None


def delta_charts(study: Study) -> list[Chart]:
    """From the closed rules to the maximal ones, on the level and at the factor where Δ was tried."""
    tried = study.designs.filter(pl.col("delta") > 0).row(0, named=True)
    rows = study.designs.filter(pl.col("kind") != "frequent", attributes=tried["attributes"], factor=tried["factor"])
    sets = rows.unique(["kind", "delta"], keep="first", maintain_order=True)
    places = [str(delta) if kind == "closed" else "max." for kind, delta in sets.select("kind", "delta").iter_rows()]
    across = "Δ, from closed to maximal rules"
    return [
        Chart("Number of rules", across, places, {"rules": sets["rules"].to_list()}, shares=False),
        Chart("Recall", across, places, _lines(rows, "weight", WEIGHT_NAMES, "recall")),
    ]


def budget_charts(study: Study) -> list[Chart]:
    charts = []
    for family, title in _FAMILY_NAMES.items():
        rows = study.budgets.filter(family=family)
        places = [_short(steps) for steps in rows["steps"].unique(maintain_order=True)]
        names, across = (_FORM_NAMES, "orders tried") if family == "markov" else (_STRATEGY_NAMES, "rules examined")
        for measure in ("recall", "agreement"):
            charts.append(Chart(f"{title}: {measure}", across, places, _lines(rows, "strategy", names, measure)))
    return charts


def _lines(rows: pl.DataFrame, column: str, names: Mapping[str, str], measure: str) -> dict[str, list[float]]:
    return {name: rows.filter(pl.col(column) == key)[measure].to_list() for key, name in names.items()}


def _short(number: int) -> str:
    return f"{number // 10**6}M" if number >= 10**6 else f"{number // 1000}k" if number >= 1000 else str(number)

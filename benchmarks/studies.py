"""The studies behind docs/study.md: their cost, their figures as JSON in FOLDER, and the page's chart.

python -m benchmarks.studies DATA FOLDER
"""

import json
import sys
from pathlib import Path

import altair as alt

from benchmarks.harness import FOOTFALL, row, run_capped, table
from benchmarks.public_sets import TITLES, training_arguments
from footfall.report.drawing import PENS

STRATEGIES = ["indexed", "saf", "hcf", "sahcf"]


def panel(name, study, policy, measure):
    points = [it for it in study["budgets"] if it["family"] == policy]
    title = f"{name}, {policy}: " + (f"recall@{study['k']}" if measure == "recall" else measure)
    colours, dashes = (alt.Scale(domain=STRATEGIES, range=list(part)) for part in zip(*PENS, strict=True))
    legend = alt.Legend(orient="top", title=None, symbolType="stroke", symbolSize=500)
    return (
        alt.Chart(alt.InlineData(values=points), width=190, height=140, title=alt.Title(title, fontSize=12))
        .mark_line(aria=False)
        .encode(
            alt.X("steps:O", title="rules examined", axis=alt.Axis(format="~s", labelAngle=0, labelOverlap=True)),
            alt.Y(f"{measure}:Q", title=None, axis=alt.Axis(format="%", tickCount=5)),
            alt.Color("strategy:N", scale=colours, legend=legend),
            alt.StrokeDash("strategy:N", scale=dashes, legend=legend),
        )
    )


def main():
    data, folder = map(Path, sys.argv[1:])
    folder.mkdir(exist_ok=True)
    table("`footfall study`", "Test cases", "Time, peak memory")
    rows, cells = [], [(policy, measure) for policy in ("sum", "max") for measure in ("recall", "agreement")]
    for name, options in {"merch": [], "diginetica": ["--no-blend"]}.items():
        with (path := folder / f"{name}.json").open("w") as output:
            run = run_capped(
                [*FOOTFALL, "study", *training_arguments(data, name), *options, "--json"], 1200, stdout=output
            )
        assert not run.code, run.output
        study = json.loads(path.read_text())
        row(" ".join([TITLES[name], *(f"`{it}`" for it in options)]), f"{study['cases']:,}", run.cost())
        rows.append(alt.hconcat(*(panel(TITLES[name], study, *cell) for cell in cells)))
    alt.vconcat(*rows).save(Path(__file__).parents[1] / "docs/budget-curves.svg")


if __name__ == "__main__":
    main()

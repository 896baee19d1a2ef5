"""Draws quality against budget for several studies side by side.

footfall study DATA/merch/events.csv.gz --catalog DATA/merch/catalog.csv --json > merch.json
python benchmarks/study_curves.py merch.json Diginetica.json -o docs/budget-curves.svg
"""

import argparse
import json
from pathlib import Path

import altair as alt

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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", type=Path, nargs="+")
    parser.add_argument("-o", "--output", required=True)
    arguments = parser.parse_args()
    rows = []
    for path in arguments.studies:
        study = json.loads(path.read_text())
        cells = [(policy, measure) for policy in ("sum", "max") for measure in ("recall", "agreement")]
        rows.append(alt.hconcat(*(panel(path.stem, study, *cell) for cell in cells)))
    alt.vconcat(*rows).save(arguments.output)


if __name__ == "__main__":
    main()

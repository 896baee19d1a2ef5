"""The four public recommendation data sets, as the accuracy benchmarks read them from a data folder."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

import footfall
from benchmarks.harness import table_of_columns
from footfall.data.catalog import Catalog
from footfall.data.sessions import Sessions
from footfall.evaluation.splits import split_at_time, split_by_share

TITLES = {"merch": "merch", "diginetica": "Diginetica", "yoochoose": "Yoochoose 1/64", "tmall": "Tmall"}
NAMES = tuple(TITLES)
_MERCH_TEST_FROM = "2016-09-17"


class PublicSet(NamedTuple):
    train: Sessions
    test: Sessions
    catalog: Catalog | None

    def for_tuning(self, share: float) -> "PublicSet":
        """The latest training sessions in the place of the test, for any measurement that decides a design."""
        split = split_by_share(len(self.train), share)
        return PublicSet(self.train.take(split.train), self.train.take(split.test), self.catalog)


def folder_of(data: Path, name: str) -> Path:
    return data / name if name == "merch" else data / "next-item" / name


def training_arguments(data: Path, name: str) -> tuple[object, ...]:
    """For a command: all of merch, or the training part of another set."""
    folder = folder_of(data, name)
    return folder / ("events.csv.gz" if name == "merch" else "train.csv.gz"), "--catalog", folder / "catalog.csv"


def read_set(data: Path, name: str) -> PublicSet:
    folder = folder_of(data, name)
    catalog = footfall.read_catalog(folder / "catalog.csv") if (folder / "catalog.csv").exists() else None
    if name != "merch":
        return PublicSet(*(footfall.read_sessions(folder / f"{part}.csv.gz") for part in ("train", "test")), catalog)
    sessions = footfall.read_sessions(folder / "events.csv.gz").by_time()
    return PublicSet(*map(sessions.take, map(np.asarray, split_at_time(sessions, _MERCH_TEST_FROM))), catalog)


def print_by_set(columns: dict[str, dict[str, str]], corner: str = "") -> None:
    table_of_columns(corner, {TITLES[name]: cells for name, cells in columns.items()})

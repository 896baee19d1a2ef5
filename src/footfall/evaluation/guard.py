"""Keeps a nightly run from replacing a working model with one trained on broken data."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from footfall.errors import FootfallError
from footfall.models.file import ModelFile
from footfall.models.model import Model
from footfall.models.vocabulary_file import open_vocabulary

_FEWEST_SESSIONS = 0.2  # of the last model's; a quiet season loses less than that
_LEAST_KEPT = 0.5  # of the share of events that found a product, and of the held-out recall


def check_successor(path: Path, model: Model, same_shop: bool) -> None:
    """Refuse to let `model` replace the one at `path`, if that is of the same shop and the new data is far worse."""
    if not path.is_file():
        return
    try:
        last = ModelFile(path, mapped=True)
        known = open_vocabulary(last).item_ids
    except FootfallError:
        return
    ours = model.recommender.vocabulary.item_ids
    if not same_shop and 2 * len(set(known).intersection(ours)) < min(len(known), len(ours)):
        return
    if faults := list(_faults(last.header, model)):
        raise FootfallError(
            f"Kept {path} as it is, because the new data looks broken: {'; '.join(faults)}. "
            "If the change is meant, train again with --force."
        )


def _faults(last: dict[str, Any], model: Model) -> Iterator[str]:
    old, new, goal = last["facts"], model.facts, model.recommender.goal
    if new["sessions"] < _FEWEST_SESSIONS * old["sessions"]:
        yield f"it has {new['sessions']:,} sessions, and that model had {old['sessions']:,}"
    elif goal == last["goal"] and new["cases"] < _FEWEST_SESSIONS * old["cases"]:
        yield f"it has {new['cases']:,} cases of the {goal} goal, and that model had {old['cases']:,}"
    if model.goal is None and (last["goal"], goal) == ("basket", "next"):
        yield "it has no cart events to learn from, and that model had"
    if old.get("found") and new.get("found") is None:
        yield "it has no catalogue, and that model had"
    elif old.get("found") and new["found"] < _LEAST_KEPT * old["found"]:
        yield f"{new['found']:.0%} of its events found a product in the catalogue, down from {old['found']:.0%}"
    alike = (last["model"], last["options"], last["goal"]) == (model.name, model.options, goal)
    if alike and "recall" in old and "recall" in new and new["recall"]["high"] < _LEAST_KEPT * old["recall"]["low"]:
        yield f"held-out recall is {new['recall']['value']:.1%}, down from {old['recall']['value']:.1%}"

"""Models by name: training one, and loading whichever a file holds."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from importlib import import_module
from typing import Any

from footfall.data.events import TABLE_OPTIONS
from footfall.errors import FootfallError, require_choice
from footfall.models.file import ModelFile
from footfall.models.model import Model
from footfall.runtime.files import PathLike

MODELS = ("blend", "rules", "markov")


def model_class(name: str) -> type[Model]:
    require_choice("model", name, MODELS)
    found: type[Model] = getattr(import_module(f"footfall.models.{name}.model"), name.capitalize())
    return found


def new_models(names: Iterable[str], options: Mapping[str, Any]) -> dict[str, Model]:
    """Each model takes the options that it has. An option that none of them has is a mistake."""
    known = {name: [option.name for option in fields(model_class(name)) if option.init] for name in names}
    for option in options:
        if option in TABLE_OPTIONS:
            raise FootfallError(f"{option} is an option of the table: pass read_sessions(table, {option}=...).")
        if not any(option in own for own in known.values()):
            offers = "; ".join(f"{name} has {', '.join(own)}" for name, own in known.items())
            raise FootfallError(f"{option} is not an option of the chosen model: {offers}.")
    return {name: model_class(name)(**{it: options[it] for it in own if it in options}) for name, own in known.items()}


def train(
    sessions: Any,
    catalog: Any = None,
    *,
    model: str = "blend",
    threads: int | None = None,
    cluster: Any = None,
    **options: Any,
) -> Model:
    """Fit a recommender.

        model = footfall.train("events.csv", "catalog.csv")

    Args:
        sessions: An event table's path, a pandas or Polars frame, a list of lists of events, a store's folder, or what
            `read_sessions` returns. Use that for a table with headers of its own.
        catalog: A feed's or catalogue's path, a frame, or what `read_catalog` returns.
        model: "blend", "rules" or "markov".
        threads: How many to use. The default is one for each core.
        cluster: A Dask client, or its scheduler's address, to use instead of threads.
        options: Those of `Blend`, `Rules` or `Markov`. All have `goal` ("basket" or "next") and `min_sessions`, the
            privacy floor.
    """
    return new_models([model], options)[model].fit(sessions, catalog, threads=threads, cluster=cluster)


def load(path: PathLike, *, mapped: bool = False) -> Model:
    """Open a saved model.

    With `mapped`, processes share its memory, but the file must never be overwritten in place while it is open.
    """
    file = ModelFile(path, mapped=mapped)
    file.require(file.header.get("model") in MODELS, "its header")
    return model_class(file.header["model"]).from_file(file)

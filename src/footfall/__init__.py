"""Recommendations for anonymous visitors from a shop's own logs, on a fast sequential pattern miner."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Each name loads on first use, so that `footfall --help` and `footfall.load` never pay for Polars.
_HOMES = {
    "FootfallError": "errors",
    "Sessions": "data.sessions",
    "Catalog": "data.catalog",
    "read_sessions": "data.event_table",
    "read_catalog": "data.feeds",
    "read_logs": "logs.reading",
    "inspect_logs": "logs.drafting.inspection",
    "read_store": "store.reading",
    "update_store": "store.updating",
    "mine": "mining.api",
    "Patterns": "mining.patterns",
    "TooManyPatterns": "mining.limits",
    "Model": "models.model",
    "Blend": "models.blend.model",
    "Markov": "models.markov.model",
    "Rules": "models.rules.model",
    "load": "models.registry",
    "create_app": "serving.app",
    "train": "models.registry",
    "evaluate": "evaluation.evaluate",
    "list_rules": "models.rules.listing",
    "study": "studies.running",
    "write_report": "report.page",
}

if TYPE_CHECKING:
    from footfall.data.catalog import Catalog as Catalog
    from footfall.data.event_table import read_sessions as read_sessions
    from footfall.data.feeds import read_catalog as read_catalog
    from footfall.data.sessions import Sessions as Sessions
    from footfall.errors import FootfallError as FootfallError
    from footfall.evaluation.evaluate import evaluate as evaluate
    from footfall.logs.drafting.inspection import inspect_logs as inspect_logs
    from footfall.logs.reading import read_logs as read_logs
    from footfall.mining.api import mine as mine
    from footfall.mining.limits import TooManyPatterns as TooManyPatterns
    from footfall.mining.patterns import Patterns as Patterns
    from footfall.models.blend.model import Blend as Blend
    from footfall.models.markov.model import Markov as Markov
    from footfall.models.model import Model as Model
    from footfall.models.registry import load as load
    from footfall.models.registry import train as train
    from footfall.models.rules.listing import list_rules as list_rules
    from footfall.models.rules.model import Rules as Rules
    from footfall.report.page import write_report as write_report
    from footfall.serving.app import create_app as create_app
    from footfall.store.reading import read_store as read_store
    from footfall.store.updating import update_store as update_store
    from footfall.studies.running import study as study


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("footfall")
    if name not in _HOMES:
        raise AttributeError(f"module 'footfall' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"footfall.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(_HOMES)

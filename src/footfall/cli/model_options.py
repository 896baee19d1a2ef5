"""The options that `train` and `evaluate` pass on to a model. One that is left out keeps the model's default."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter

from footfall.cli.options import read_share
from footfall.mining.limits import Kind

ModelName = Literal["blend", "rules", "markov"]

_ANY = Parameter(group=Group("Any model", sort_key=1))
_RULES = Parameter(group=Group("--model rules", sort_key=2))
_MARKOV = Parameter(group=Group("--model markov", sort_key=3))


@Parameter(name="*")
@dataclass(frozen=True)
class ModelOptions:
    goal: Annotated[Literal["basket", "next"] | None, _ANY] = None
    """What to predict. By default `basket` where the data has cart events, else `next`."""
    min_sessions: Annotated[int | None, _ANY] = None
    """The privacy floor: all that the model stores rests on this many distinct sessions. By default 3."""
    seed: Annotated[int | None, _ANY] = None
    """For the blend: the same input and seed give the same model. By default 0."""
    attributes: Annotated[Literal["none", "antecedents", "both"] | None, _RULES] = None
    """Where a rule may name attributes. By default in antecedents."""
    kind: Annotated[Kind | None, _RULES] = None
    """The patterns that become rules. By default closed."""
    delta: Annotated[int | None, _RULES] = None
    """Keep the Δ-closed rules only."""
    min_support: Annotated[int | None, _RULES] = None
    """In cases. By default 10, or as much more as `--max-rules` needs."""
    min_confidence: Annotated[str | None, _RULES] = None
    """From 0, the default, to 1."""
    max_gap: Annotated[int | None, _RULES] = None
    """Between the events of a rule; 1 means contiguous."""
    max_rules: Annotated[int | None, _RULES] = None
    """The limit on rules. By default a million."""
    weight: Annotated[Literal["support", "confidence", "support-confidence", "lift"] | None, _RULES] = None
    """Of a rule. By default confidence."""
    policy: Annotated[Literal["sum", "max"] | None, _RULES] = None
    """How the weights of matching rules make a score. By default sum."""
    factor: Annotated[str | None, _RULES] = None
    """Scales rules that predict attributes and no product. By default 1/30."""
    strategy: Annotated[Literal["indexed", "saf", "hcf", "sahcf"] | None, _RULES] = None
    """The order in which rules are examined. By default indexed."""
    order: Annotated[int | None, _MARKOV] = None
    """The most events in a context. By default 2."""
    form: Annotated[Literal["anytime", "backoff", "exact"] | None, _MARKOV] = None
    """`exact` is order k, `backoff` all-kth-order; the default is `anytime`."""

    def given(self) -> dict[str, Any]:
        options = {name: value for name, value in asdict(self).items() if value is not None}
        return options | {
            name: read_share(name, options[name]) for name in ("factor", "min_confidence") if name in options
        }

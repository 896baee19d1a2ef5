"""`footfall.evaluate`: split, train each model on one part, and judge it on the other."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from footfall.data.catalog import Catalog
from footfall.data.event_table import read_sessions
from footfall.data.feeds import read_catalog
from footfall.data.sessions import Sessions
from footfall.errors import FootfallError, require_whole
from footfall.evaluation.judging import DEFAULT_K, Questions, Verdict, judge, sum_up
from footfall.evaluation.results import Evaluation
from footfall.evaluation.splits import TEST_SHARE, Split, split_at_time, split_by_share, split_into_folds
from footfall.models.answering import MAX_K
from footfall.models.budget import BudgetLike, as_budget
from footfall.models.cases import Goal, make_cases
from footfall.models.model import Model
from footfall.models.registry import new_models
from footfall.models.training import Training
from footfall.runtime.progress import progress
from footfall.runtime.workers import Threads, Workers, open_workers


class _Plan(NamedTuple):
    sessions: Sessions
    test_sessions: Sessions  # which a split's `test` counts in: `sessions` again, unless the test came apart
    catalog: Catalog | None
    models: dict[str, Model]
    goal: Goal
    min_sessions: int
    asked: Questions


def evaluate(
    sessions: Any,
    catalog: Any = None,
    *,
    model: str | Model | Sequence[str] | Sequence[Model] | Mapping[str, Model] = "blend",
    test: Any = None,
    test_share: float | None = None,
    split_at: str | datetime | None = None,
    folds: int | None = None,
    k: int | None = None,
    budget: BudgetLike = None,
    exclude_seen: bool = False,
    threads: int | None = None,
    cluster: Any = None,
    **options: Any,
) -> Evaluation:
    """Accuracy of one or more models beside the baselines. By default the latest fifth of the sessions is the test.

    `model` is a name, several names or models, or models by label; a model given is copied and fitted afresh.
    `options` are those of `train`. `k` is 5 for the basket goal and 20 for the next.
    """
    models = _models(model, options)
    if sum(choice is not None for choice in (test, test_share, split_at, folds)) > 1:
        raise FootfallError("Choose one split: --test, --test-share, --split-at or --folds.")
    if k is not None:
        require_whole("k", k, 1, MAX_K)
    goal, min_sessions = _common(models, "goal"), _common(models, "min_sessions")
    everything = tested = read_sessions(sessions).by_time()
    catalog = None if catalog is None else read_catalog(catalog)
    goal = goal or Training.prepare(everything, catalog, None, min_sessions).goal

    if test is not None:
        tested = read_sessions(test)
        if len(tested) == len(everything) and tested.by_time().to_polars().equals(everything.to_polars()):
            raise FootfallError("The test sessions are the training sessions. Leave out --test to hold some out.")
        splits, how = [Split.whole(len(everything), len(tested))], f"from {len(tested):,} separate test sessions"
    elif folds is not None:
        splits, how = split_into_folds(len(everything), folds), f"in {folds} folds by session"
    else:
        share = TEST_SHARE if test_share is None else test_share
        splits = [split_by_share(len(everything), share) if split_at is None else split_at_time(everything, split_at)]
        how = f"from the latest {len(splits[0].test):,} of {len(everything):,} sessions"

    asked = Questions(k or DEFAULT_K[goal], as_budget(budget), exclude_seen)
    plan = _Plan(everything, tested, catalog, models, goal, min_sessions, asked)
    with open_workers(threads, cluster) as workers, progress("Evaluating", len(splits)) as advance:
        if len(splits) == 1:
            verdicts = [_run_split(splits[0], plan, workers)]
        else:
            verdicts = []
            for verdict in workers.map(_run_split, splits, plan, Threads(1)):
                verdicts.append(verdict)
                advance(1)
    return sum_up(verdicts, goal, asked.k, min_sessions, how)


def _run_split(split: Split, plan: _Plan, workers: Workers) -> dict[str, Verdict]:
    training = Training.prepare(plan.sessions.take(split.train), plan.catalog, plan.goal, plan.min_sessions)
    tested = plan.test_sessions.take(split.test)
    cases = make_cases(training.vocabulary.encode_sessions(tested), tested.offsets, plan.goal)
    if not cases.size:
        return {}
    fitted = {name: replace(model).fit_prepared(training, workers).recommender for name, model in plan.models.items()}
    cases = cases._replace(sessions=split.test[cases.sessions])
    return judge(fitted, training, cases, plan.asked, workers.size if workers.local else None)


def _models(
    model: str | Model | Sequence[str] | Sequence[Model] | Mapping[str, Model], options: dict[str, Any]
) -> dict[str, Model]:
    if isinstance(model, Model):
        model = {model.name: model}
    if isinstance(model, list | tuple) and all(isinstance(each, Model) for each in model):
        model = {f"{each.name} {place}": each for place, each in enumerate(model, 1)}
    if isinstance(model, Mapping):
        return {label: replace(each, **options) for label, each in model.items()}
    return new_models([model] if isinstance(model, str) else map(str, model), options)


def _common(models: dict[str, Model], option: str) -> Any:
    values = {getattr(model, option) for model in models.values()}
    if len(values) != 1:
        raise FootfallError(f"Give one or more models with the same {option}, so that they can be compared.")
    return values.pop()

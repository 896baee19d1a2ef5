"""A model's rules as a table in plain words, filtered and sorted."""

from functools import cache
from typing import Literal, get_args

import numpy as np
import polars as pl

from footfall.data.events import KIND_BITS
from footfall.errors import FootfallError, require_choice, require_share, require_whole
from footfall.models.model import Model
from footfall.models.rules.phrases import antecedent_events, consequent_words
from footfall.models.rules.store import RuleStore, tokens_of_subjects
from footfall.models.wording import name_path, name_step
from footfall.runtime.arrays import Array, offsets_of, owners
from footfall.runtime.intervals import ONE_SIDED, wilson

Sort = Literal["overview", "strength", "support", "confidence", "lift"]
SORTS: tuple[Sort, ...] = get_args(Sort)


def list_rules(
    model: Model,
    *,
    item: str | None = None,
    leads_to: str | None = None,
    category: str | None = None,
    search: str | None = None,
    min_support: int = 1,
    min_confidence: float = 0.0,
    min_lift: float = 0.0,
    max_steps: int | None = None,
    sort: Sort = "overview",
    limit: int | None = None,
) -> pl.DataFrame:
    """Rows of `visitors_who, went_on_to, item_id, support, confidence, lift`.

    `item` and `category` keep the rules that name them on either side, `leads_to` those that recommend that product,
    and `search` those that have all its words. An overview has each outcome's best rule, then each one's second.
    """
    require_choice("sort", sort, SORTS)
    require_share("min_confidence", min_confidence)
    for name, number in {"min_support": min_support, "max_steps": max_steps, "limit": limit}.items():
        if number is not None:
            require_whole(name, number, 1)
    store = rule_store_of(model)
    kept = (store.supports >= min_support) & (store.weights("confidence") >= min_confidence)
    kept &= store.weights("lift") >= min_lift
    if max_steps is not None:
        kept &= steps_of(store) <= max_steps
    if item is not None:
        kept &= _naming(store, np.array([_product(store, item)]))
    if category is not None:
        kept &= _naming(store, _tokens_within(store, category))
    if leads_to is not None:
        kept &= store.fulfilled_by(_product(store, leads_to))[store.rule_consequents]
    if search:
        kept[kept] = _saying(rule_table(store, np.flatnonzero(kept)), search)
    return rule_table(store, ranked(store, kept, sort)[:limit])


def rule_store_of(model: Model) -> RuleStore:
    store: RuleStore | None = getattr(model.recommender.scorer, "rule_store", None)
    if store is None:
        raise FootfallError(f"This {model.name} model holds no mined rules. Train one with --model rules.")
    return store


def ranked(store: RuleStore, kept: Array, sort: Sort, per_outcome: int | None = None) -> Array:
    """The rules that the mask keeps, in order."""
    rules = np.flatnonzero(kept)
    merits = _strengths(store) if sort in ("overview", "strength") else store.weights(sort)
    if sort == "overview":  # a long rule is harder to act on, and more often strong by luck
        merits = merits / steps_of(store)
    rules = rules[np.lexsort((-store.supports[rules], -merits[rules]))]
    if sort != "overview":
        return rules
    outcomes = {"outcome": store.rule_consequents, "vague": store.products < 0, "repeats": repeats(store)}
    rounds = pl.DataFrame(outcomes).with_row_index("rule")[rules]
    rounds = rounds.with_columns(round=pl.int_range(pl.len()).over("outcome", "repeats"))
    rounds = rounds.filter(pl.col("round") < (per_outcome or len(store)))
    return rounds.sort("vague", "repeats", "round", maintain_order=True)["rule"].to_numpy()


def repeats(store: RuleStore) -> Array:
    """For each rule, whether its antecedent already has the product. Such rules are strong, and surprise nobody."""
    keys, offsets = store.antecedent_keys(np.arange(len(store)))
    rules = owners(offsets)
    return np.bincount(rules[keys >> 1 >> KIND_BITS == store.products[rules]], minlength=len(store)) > 0


def steps_of(store: RuleStore) -> Array:
    """The number of events in each rule's antecedent."""
    keys, offsets = store.antecedent_keys(np.arange(len(store)))
    return np.diff(offsets_of(keys & 1)[offsets])


def _strengths(store: RuleStore) -> Array:
    """The confidence that each rule has at least, with 95% certainty (Wilson): 80 of 100 beats 10 of 12."""
    share, cases = store.weights("confidence"), store.antecedent_supports[store.rule_nodes].astype(float)
    strengths: Array = wilson(share, cases, ONE_SIDED)[0]
    return strengths


def rule_table(store: RuleStore, rules: Array) -> pl.DataFrame:
    vocabulary = store.vocabulary
    step = cache(lambda tokens, kind: name_step(vocabulary, tokens, kind))
    path = cache(lambda node: name_path(step(*event) for event in antecedent_events(store, node)))
    outcome = cache(lambda consequent: consequent_words(store, consequent))
    item_ids = [*vocabulary.item_ids, None]
    words = {
        "visitors_who": list(map(path, store.rule_nodes[rules].tolist())),
        "went_on_to": list(map(outcome, store.rule_consequents[rules].tolist())),
        "item_id": [item_ids[product] for product in store.products[rules].tolist()],
    }
    return pl.DataFrame(words, dict.fromkeys(words, pl.String)).with_columns(
        support=pl.Series(store.supports[rules]),
        confidence=pl.Series(store.weights("confidence")[rules]),
        lift=pl.Series(store.weights("lift")[rules]),
    )


def _saying(table: pl.DataFrame, search: str) -> Array:
    text = pl.concat_str("visitors_who", "went_on_to", "item_id", separator=" ", ignore_nulls=True).str.to_lowercase()
    has_words = (text.str.contains(word, literal=True) for word in ["", *search.lower().split()])
    return table.select(pl.all_horizontal(has_words)).to_series().to_numpy()


def _product(store: RuleStore, item_id: str) -> int:
    if (product := store.vocabulary.product(item_id)) is None:
        raise FootfallError(f"The model has no product {item_id!r}. To look for words of a title, use --search.")
    return product


def _tokens_within(store: RuleStore, path: str) -> Array:
    """The category, and the categories, pages and products below it."""
    vocabulary = store.vocabulary
    if (category := vocabulary.category(path)) is None:
        raise FootfallError(f"The model has no category {path!r}. Give its whole path, such as 'Apparel > Hats'.")
    subjects = owners(vocabulary.expansion_offsets)[vocabulary.expansion == category]
    return np.union1d(subjects, tokens_of_subjects(vocabulary, attributes=False)[0][subjects])


def _naming(store: RuleStore, tokens: Array) -> Array:
    """For each rule, whether it has one of the tokens."""
    items, set_offsets, offsets = store.patterns()
    rules = owners(set_offsets[offsets])[np.isin(items >> KIND_BITS, tokens)]
    return np.bincount(rules, minlength=len(store)) > 0

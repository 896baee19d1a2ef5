"""Events and sets of attributes in a merchandiser's words, with titles and never with counts."""

from collections.abc import Iterable, Sequence

from footfall.data.events import CART, CATEGORY, KIND_BITS, KIND_MASK, PURCHASE
from footfall.data.vocabulary import BRAND_FACET, CATEGORY_FACET, PRICE_FACET, Vocabulary
from footfall.models.cases import Goal

MAX_REASONS = 3
_LEADS = {CATEGORY_FACET: "in", BRAND_FACET: "by", PRICE_FACET: "priced"}
_OUTCOMES: dict[Goal, str] = {"basket": "went on to add {} to the basket", "next": "turned to {} next"}


def name_tokens(vocabulary: Vocabulary, tokens: Sequence[int]) -> str:
    """A product's title, or else a phrase such as "a product in Hats by Acme". Tokens are rising."""
    if tokens[0] < vocabulary.n_products:
        return vocabulary.title(tokens[0])
    values: dict[int, list[str]] = {}
    for token in _specific(vocabulary, tokens):
        values.setdefault(vocabulary.facets.item(token), []).append(vocabulary.title(token))
    parts = (
        f"{_LEADS.get(facet) or 'with ' + vocabulary.facet_names[facet]} {' and '.join(names)}"
        for facet, names in values.items()
    )
    return " ".join(["a product", *parts])


def name_step(vocabulary: Vocabulary, tokens: Sequence[int], kind: int) -> str:
    """What a visitor did, such as "viewed Blue Cap" or "browsed Hats"."""
    if kind == CATEGORY:
        return f"opened the category {vocabulary.title(tokens[0])}"
    if kind == CART:
        return f"added {name_tokens(vocabulary, tokens)} to the basket"
    if kind == PURCHASE:
        return f"bought {name_tokens(vocabulary, tokens)}"
    if vocabulary.n_products <= tokens[0] and tokens[-1] < vocabulary.n_subjects:  # its page, or any product in it
        return "browsed " + " and ".join(map(vocabulary.title, _specific(vocabulary, tokens)))
    return f"viewed {name_tokens(vocabulary, tokens)}"


def name_path(steps: Iterable[str]) -> str:
    return ", then ".join(steps)


def name_events(vocabulary: Vocabulary, events: Iterable[int]) -> str:
    """The path that some coded events make."""
    return name_path(name_step(vocabulary, [event >> KIND_BITS], event & KIND_MASK) for event in events)


def reason(path: str, goal: Goal, outcome: str = "this") -> str:
    return f"visitors who {path} {_OUTCOMES[goal].format(outcome)}"


def _specific(vocabulary: Vocabulary, tokens: Sequence[int]) -> list[int]:
    """The tokens, less the categories that a deeper one among them implies."""
    offsets = vocabulary.expansion_offsets
    implied = {
        above
        for token in tokens
        if token < vocabulary.n_subjects
        for above in vocabulary.expansion[offsets[token] : offsets[token + 1]].tolist()
        if above != token
    }
    return [token for token in tokens if token not in implied]

"""What a visitor gets back."""

import math
from typing import TYPE_CHECKING, Any

import msgspec

from footfall.data.vocabulary import Vocabulary

if TYPE_CHECKING:
    import polars as pl


class Recommendation(msgspec.Struct, gc=False):
    """A struct, since a list of these is built in a quarter of the time that a dataclass takes."""

    item_id: str
    score: float  # 0 for a product that is there by popularity alone
    _product: int
    _vocabulary: Vocabulary
    reasons: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return self._vocabulary.title(self._product)

    @property
    def url(self) -> str | None:
        return self._vocabulary.urls[self._product] or None

    @property
    def image(self) -> str | None:
        return self._vocabulary.images[self._product] or None

    @property
    def price(self) -> float | None:
        price: float = self._vocabulary.prices.item(self._product)
        return None if math.isnan(price) else price

    def to_dict(self) -> dict[str, Any]:
        """The id, score and title, and whichever other fields have a value."""
        optional = {"url": self.url, "image": self.image, "price": self.price, "reasons": list(self.reasons) or None}
        known = {name: value for name, value in optional.items() if value is not None}
        return {"item_id": self.item_id, "score": self.score, "title": self.title, **known}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recommendation) and self.to_dict() == other.to_dict()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __rich_repr__(self) -> list[tuple[str, Any]]:
        return list(self.to_dict().items())

    def __repr__(self) -> str:
        reasons = f", reasons={self.reasons!r}" if self.reasons else ""
        title = f", title={self.title!r}" if self.title != self.item_id else ""
        return f"Recommendation({self.item_id!r}, score={self.score:.4g}{title}{reasons})"


class Recommendations(list[Recommendation]):
    """A list, best first, that also says whether the model finished within its budget."""

    __slots__ = ("complete", "known_events", "steps")
    complete: bool
    known_events: int  # of the visitor's events, those that the model could use
    steps: int

    def to_dict(self) -> dict[str, Any]:
        return {"items": [item.to_dict() for item in self], "complete": self.complete}

    def to_polars(self) -> "pl.DataFrame":
        import polars as pl

        return pl.DataFrame([item.to_dict() for item in self], infer_schema_length=None)

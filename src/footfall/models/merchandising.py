"""What a shop wants shown, whatever the model thinks, and the TOML file that says so.

Rules name products by *selectors*: an id, `category:A > B`, `brand:Acme`, or any other `attribute:value`.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

from footfall.errors import FootfallError, did_you_mean, require_whole
from footfall.runtime.files import PathLike
from footfall.runtime.toml import settings_in

FORMAT_VERSION = 1
MAX_BOOST = 1_000_000
MAX_PLACE = 10_000


@dataclass(frozen=True)
class Merchandising:
    hide: tuple[str, ...] = ()
    pin: Mapping[str, int] = field(default_factory=dict)  # an id's position, from 1; equals follow one another
    boost: Mapping[str, float] = field(default_factory=dict)  # a selector's factor
    bury: tuple[str, ...] = ()
    cap: Mapping[str, int] = field(default_factory=dict)  # the most in a list, for an attribute's name or a selector

    @classmethod
    def of(cls, rules: Mapping[str, Any]) -> "Merchandising":
        """From rules as a file or a caller spells them, checked."""
        checked = cls()
        for key, value in rules.items():
            match name := key.strip().lower():
                case "hide" | "bury":
                    rule: Any = _selectors(name, value)
                case "pin":
                    rule = _places(name, value, 1) if isinstance(value, Mapping) else _in_order(value)
                case "boost":
                    rule = _factors(value)
                case "cap":
                    rule = _places(name, value, 0)
                case _:
                    raise FootfallError(f"There is no rule {key!r}.{did_you_mean(name, RULES)} Use {', '.join(RULES)}.")
            checked |= cls(**{name: rule})
        return checked

    def __or__(self, later: "Merchandising") -> "Merchandising":
        return Merchandising(
            hide=self.hide + later.hide,
            pin={**self.pin, **later.pin},
            boost={**self.boost, **later.boost},
            bury=self.bury + later.bury,
            cap={**self.cap, **later.cap},
        )


RULES = tuple(rule.name for rule in fields(Merchandising))


def read_merchandising(path: PathLike) -> Merchandising:
    # A failed export leaves an empty file, which must not bring hidden products back.
    with settings_in(path, FORMAT_VERSION, if_empty="To have no rules, write: hide = []") as rules:
        return Merchandising.of(rules)


def _selectors(rule: str, value: Any) -> tuple[str, ...]:
    several = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    return tuple(_selector(rule, one) for one in (value if several else [value]))


def _selector(rule: str, value: Any) -> str:
    if isinstance(value, bool) or not (isinstance(value, str) or hasattr(value, "__index__")):
        raise FootfallError(f'{rule} takes a list of names, as in {rule} = ["blue-cap"], not {value!r}.')
    return str(value).strip()


def _in_order(items: Any) -> dict[str, int]:
    return dict.fromkeys(_selectors("pin", items), 1)


def _table(rule: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise FootfallError(f'{rule} takes names with numbers, as in {rule} = {{"brand:Acme" = 2}}, not {value!r}.')
    table = {_selector(rule, name): _unquoted(number) for name, number in value.items()}
    for name, number in table.items():
        if name.lower() in (*RULES, "version"):
            raise FootfallError(f"{name} stands under [{rule}], so it counts as part of it. Move it to the top.")
        if isinstance(number, Mapping):
            raise FootfallError(f"In {rule}, the name that starts with {name!r} has a dot. Put it in quotes.")
    return table


def _unquoted(number: Any) -> Any:
    if isinstance(number, str) and re.fullmatch(r"\d{1,9}(\.\d{1,9})?", number):
        return float(number) if "." in number else int(number)
    return number


def _places(rule: str, value: Any, lowest: int) -> dict[str, int]:
    table = _table(rule, value)
    for name, number in table.items():
        require_whole(f"The {rule} of {name!r}", number, lowest, MAX_PLACE)
    return table


def _factors(value: Any) -> dict[str, float]:
    table = _table("boost", value)
    for name, factor in table.items():
        if isinstance(factor, bool) or not isinstance(factor, Real) or not 1 / MAX_BOOST <= float(factor) <= MAX_BOOST:
            raise FootfallError(
                f"The boost of {name!r} must be a factor from {1 / MAX_BOOST:f} to {MAX_BOOST:,}, such as 1.5, "
                f"not {factor!r}. To take a product out, use hide or bury."
            )
    return {name: float(factor) for name, factor in table.items()}

"""The entry point: finds the subcommand, and turns a user's mistake into a message."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from cyclopts import App, Parameter

import footfall
from footfall.errors import FootfallError

_OBJECTS_BETWEEN_COLLECTIONS = 200_000

COMMANDS = {
    "demo": "Run the whole chain on a simulated shop.",
    "inspect": "Describe access logs and draft their shop.toml.",
    "sessions": "Turn access logs into anonymous sessions.",
    "catalog": "Read product attributes from a feed or the shop's site.",
    "mine": "Find frequent, closed or maximal sequential patterns.",
    "train": "Train a model.",
    "recommend": "Recommend products to one visitor, or to each session of a table.",
    "rules": "List a model's rules in plain words.",
    "evaluate": "Measure accuracy beside baselines.",
    "study": "Compare rule designs on your data, as an HTML report.",
    "serve": "Answer over HTTP.",
}


def build_app(chosen: str | None = None) -> App:
    app = App(
        name="footfall",
        help="Recommendations for anonymous visitors, from a shop's own logs.\n\nExample: `footfall demo`",
        version=lambda: footfall.__version__,
        default_parameter=Parameter(negative=()),
        result_action="return_none",
    )
    for place, (name, summary) in enumerate(COMMANDS.items()):
        # A summary spares the list of commands from importing them all, but it would hide the chosen one's own help.
        app.command(f"footfall.cli.{name}:{name}", name=name, help=None if name == chosen else summary, sort_key=place)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
        # Importing Numba makes many objects and no garbage. Looking through them, again at exit, slows a short command.
        atexit.register(gc.freeze)
        if arguments[:1] == ["recommend"]:
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as in files, whatever the locale
    try:
        build_app(next(iter(arguments), None))(arguments)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (FootfallError, OSError) as error:
        print(f"footfall: {error}", file=sys.stderr)
        sys.exit(1)

"""Running a server in the foreground, until Ctrl-C or SIGTERM."""

import logging
import os
import signal
import sys
import time
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from footfall.errors import require_whole
from footfall.runtime.files import PathLike
from footfall.serving.listening import listen, url_of
from footfall.serving.metrics import Metrics
from footfall.serving.reloading import CHECK_SECONDS, Files, Reloader
from footfall.serving.settings import Settings
from footfall.serving.supervisor import Snapshot, Supervisor

MAX_WORKERS = 256


def run_server(
    files: Files, settings: Settings, host: str, port: int, workers: int, on_ready: Callable[[str], object]
) -> None:
    """`on_ready` gets the server's URL once every worker is warm. Call this from the main thread."""
    require_whole("workers", workers, 1, MAX_WORKERS)
    metrics = Metrics(workers)
    with (
        _in_the_foreground(),
        listen(host, port) as listener,
        closing(Supervisor(workers, listener, settings, metrics)) as supervisor,
    ):
        logging.getLogger("footfall").info("Loading %s. The first start on a machine also compiles.", files.model)
        reloader = Reloader(files, Snapshot, supervisor.adopt, metrics)
        on_ready(url_of(listener))
        while True:
            time.sleep(CHECK_SECONDS)
            reloader.check()
            supervisor.tend(reloader.sources)


@contextmanager
def _in_the_foreground() -> Iterator[None]:
    """Report on standard error, and take SIGTERM and Ctrl-C alike as the way to end."""
    log, handler = logging.getLogger("footfall"), logging.StreamHandler()
    handler.setFormatter(logging.Formatter("footfall: %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    theirs = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        signal.signal(signal.SIGTERM, theirs)
        log.removeHandler(handler)


def open_storefront(model: PathLike, port: int) -> None:
    """Serve the model's storefront on loopback, and show it in a browser where there is a display."""

    def show(url: str) -> None:
        print(f"The storefront is at {url}/ (Ctrl-C stops it).", file=sys.stderr)
        # Without a display, `webbrowser` would start a text browser in this terminal.
        if sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
            webbrowser.open(url)

    run_server(Files(model), Settings.of(preview=True), "127.0.0.1", port, 1, show)

"""`footfall inspect`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from footfall.cli.options import CatalogFile, Json, LogFormat, Logs, Threads
from footfall.cli.output import print_json, refuse_overwriting, say
from footfall.errors import FootfallError
from footfall.runtime.files import check_writable, replacing

_HEADING = "# Drafted by `footfall inspect`. Routes are tried in order, and the first that matches counts.\n"


def inspect(
    *logs: Logs,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    catalog: CatalogFile = None,
    shop: Path | None = None,
    log_format: LogFormat = None,
    force: bool = False,
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Describe access logs and draft their shop.toml.

    Example: `footfall inspect access.log --catalog feed.xml -o shop.toml`

    Parameters
    ----------
    output
        The shop.toml to write.
    shop
        Try the routes of this shop.toml or preset, and draft none.
    force
        Replace the output even if it has been edited.
    """
    refuse_overwriting(output, *logs, catalog)
    if output:
        check_writable(output)
    from footfall.logs.drafting.inspection import inspect_logs

    products = None
    if catalog:
        from footfall.data.feeds import read_catalog

        products = read_catalog(catalog)
    found = inspect_logs(logs, catalog=products, shop=shop, log_format=log_format, threads=threads)
    print_json(found.to_dict()) if json else print(found)
    if output is None:
        if shop is None and found.shop.routes:
            say("\nAdd `-o shop.toml` to save these routes.")
        return
    if not any(route.event == "view" for route in found.shop.routes):
        raise FootfallError(f"{output} is not written, since no product pages were found. Try --catalog.")
    text = _HEADING + found.shop.to_toml()
    if output.is_file() and not force and output.read_bytes() not in (b"", text.encode()):
        raise FootfallError(f"{output} exists and differs from this draft. Name another file, or add --force.")
    with replacing(output) as scratch:
        scratch.write_text(text, "utf-8")
    say(f"\nWrote {output}. Next: footfall sessions LOG --shop {output} -o events.csv")

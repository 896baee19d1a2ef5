"""`footfall sessions`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from footfall.cli.options import Cluster, Json, LogFormat, Logs, Threads
from footfall.cli.output import print_json, refuse_overwriting, say
from footfall.errors import FootfallError


def sessions(
    *logs: Logs,
    shop: Path,
    output: Annotated[str, Parameter(name=["--output", "-o"])],
    log_format: LogFormat = None,
    keep: str | None = None,
    threads: Threads = None,
    cluster: Cluster = None,
    json: Json = False,
) -> None:
    """Turn access logs into anonymous sessions.

    Example: `footfall sessions access.log* --shop shop.toml -o events.csv`

    Parameters
    ----------
    shop
        The shop.toml with the routes, which `inspect` drafts, or a preset: woocommerce, prestashop or shopware.
    output
        A .csv, .csv.gz or .parquet file to write, or a store folder to add to.
    keep
        For a store: how many days to keep from now on, such as 180d, or `all`.
    """
    path = Path(output)
    refuse_overwriting(path, *logs, shop)
    if output.endswith("/") or path.is_dir() or not (path.suffix or path.exists()):
        from footfall.store.updating import update_store

        update = update_store(path, logs, shop, keep=keep, log_format=log_format, threads=threads, cluster=cluster)
        print_json(update.to_dict()) if json else say(update)
        return
    if keep is not None:
        raise FootfallError(f"--keep applies to a store folder, and {output} is a file.")
    from footfall.data.event_table import write_sessions
    from footfall.data.table_writing import check_table_path
    from footfall.logs.reading import read_logs

    check_table_path(path)
    result = read_logs(logs, shop, log_format=log_format, threads=threads, cluster=cluster)
    write_sessions(result.sessions, path)
    print_json(result.summary.to_dict()) if json else say(f"{result.summary}\nWrote {output}.")

import io
import json
import os
import random
import signal
import subprocess
import sys
import time

import polars as pl
import pytest

import footfall
from footfall.mining import slices
from footfall.mining.inputs import read_input
from footfall.mining.search import Query, stream
from footfall.runtime.workers import Cluster, Threads

SETS = "1 2 -1 3 -1 -2\n1 2 -1 4 -1 3 -1 -2\n3 -1 -2\n"


@pytest.fixture
def sets(tmp_path):
    (tmp_path / "sets.txt").write_text(SETS)
    return tmp_path / "sets.txt"


@pytest.fixture
def dense(tmp_path):
    rng = random.Random(0)
    lines = (" -1 ".join(str(rng.randrange(12)) for _ in range(20)) + " -1 -2\n" for _ in range(400))
    (tmp_path / "dense.spmf").write_text("".join(lines))
    return tmp_path / "dense.spmf"


def test_a_table_goes_to_standard_output_and_the_summary_to_standard_error(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SETS.encode())))
    code, out, err = cli("mine", "-", "--min-support", "60%")
    assert (code, out.splitlines()) == (0, ["  support  pattern", "        3  3", "        2  1 + 2 -> 3"])
    assert "2 closed patterns in at least 2 of 3 sequences" in err


def test_each_format_holds_the_same_patterns(cli, sets, tmp_path):
    for suffix in ("spmf", "csv", "parquet"):
        assert cli("mine", sets, "--min-support", 2, "-o", tmp_path / f"out.{suffix}").code == 0
    assert (tmp_path / "out.spmf").read_text() == "1 2 -1 3 -1 #SUP: 2\n3 -1 #SUP: 3\n"
    assert (tmp_path / "out.csv").read_text() == "pattern,support\n1 + 2 -> 3,2\n3,3\n"
    assert pl.read_parquet(tmp_path / "out.parquet").rows() == [([[1, 2], [3]], 2), ([[3]], 3)]
    assert json.loads(cli("mine", sets, "--min-support", 2, "--json").out) == {
        "count": 2,
        "kind": "closed",
        "min_support": 2,
        "sequences": 3,
        "patterns": [{"pattern": [[3]], "support": 3}, {"pattern": [[1, 2], [3]], "support": 2}],
    }
    assert json.loads(cli("mine", sets, "--min-support", 9, "--json").out)["patterns"] == []


def test_an_id_stays_text_in_a_spreadsheet_and_on_a_terminal(cli, tmp_path):
    pl.DataFrame({"session_id": [1, 1], "item_id": ["=1+1", "a\x1b[2J"]}).write_csv(tmp_path / "events.csv")
    assert "=1+1 -> a%1B[2J" in cli("mine", tmp_path / "events.csv", "--min-support", 1).out
    cli("mine", tmp_path / "events.csv", "--min-support", 1, "-o", tmp_path / "out.csv")
    assert pl.read_csv(tmp_path / "out.csv")["pattern"][0].startswith("'=1+1")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--min-support", "0.5"], "Write 50% or 0.5%"),
        ([], "Give --min-support"),
        (["--min-support", "2", "-o", "out.xyz"], "Cannot tell the format"),
        (["--min-support", "2", "-o", "nowhere/out.csv"], "does not exist"),
        (["--min-support", "2", "-o", "sets.txt"], "sets.txt"),
        (["--min-support", "2", "--catalog", "sets.txt"], "event tables"),
    ],
)
def test_a_mistake_exits_with_its_remedy(cli, sets, arguments, cause, monkeypatch):
    monkeypatch.chdir(sets.parent)
    code, out, err = cli("mine", sets, *arguments)
    assert (code, out, list(sets.parent.iterdir()), sets.read_text()) == (1, "", [sets], SETS)
    assert cause in err


@pytest.mark.parametrize("name", ["out.spmf", "out.csv", "out.parquet"])
def test_past_the_limit_the_earlier_file_stays(cli, dense, name):
    output = dense.with_name(name)
    output.write_text("earlier")
    code, _, err = cli("mine", dense, "--min-support", 1, "--kind", "frequent", "--max-patterns", 200_000, "-o", output)
    assert (code, output.read_text(), set(dense.parent.iterdir())) == (1, "earlier", {dense, output})
    assert "limit of 200,000 patterns. Raise --min-support" in err


def test_the_file_is_the_same_on_any_threads_and_on_a_cluster(cli, dense, dask_client, monkeypatch):
    monkeypatch.setattr(slices, "FIRST_BUDGET", 1 << 16)
    files = []
    for options in (["--threads", 1], ["--threads", 3], ["--cluster", dask_client.scheduler.address]):
        assert cli("mine", dense, "--min-support", 12, "-o", dense.with_name("out.spmf"), *options).code == 0
        files.append(dense.with_name("out.spmf").read_bytes())
    assert files[0].count(b"\n") > 10_000
    assert files[0] == files[1] == files[2]
    assert list(footfall.mine(dense, 40, cluster=dask_client)) == list(footfall.mine(dense, 40))


def test_a_worker_may_be_killed_midway(dense, monkeypatch):
    from distributed import Client, LocalCluster

    monkeypatch.setattr(slices, "FIRST_BUDGET", 1 << 15)
    sequences, query = read_input(dense, None, {}).sequences, Query(12)

    def arrays(batch):
        return [array.tobytes() for array in (*batch.patterns, batch.supports)]

    expected, batches = list(map(arrays, stream(sequences, query, Threads(1)))), []
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        victim = min(client.run(os.getpid).values())
        for batch in stream(sequences, query, Cluster(client)):
            batches.append(arrays(batch))
            if len(batches) == len(expected) // 3:
                os.kill(victim, signal.SIGKILL)
        assert victim not in client.run(os.getpid).values()
    assert batches == expected


@pytest.mark.parametrize("threads", ["1", "2"])
def test_ctrl_c_ends_a_search_of_years_and_leaves_no_file(tmp_path, threads):
    """Each sequence lacks one item, so nearly every subset of the 60 is closed."""
    lines = ("".join(f"{item} -1 " for item in range(60) if item != lacking) + "-2\n" for lacking in range(60))
    (tmp_path / "in.spmf").write_text("".join(lines))
    options = ["--min-support", "1", "--max-patterns", "30000000", "--threads", threads, "-o", "out.spmf"]
    command = [sys.executable, "-m", "footfall", "mine", "in.spmf", *options]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as child:
        while child.poll() is None and not any(path.stat().st_size for path in tmp_path.glob(".out.spmf.*")):
            time.sleep(0.01)
        child.send_signal(signal.SIGINT)
        err = child.communicate()[1]
    assert (child.returncode, [path.name for path in tmp_path.iterdir()]) == (130, ["in.spmf"])
    assert "Traceback" not in err


def test_a_workbook_has_the_most_frequent_first(cli, tmp_path):
    (tmp_path / "in.spmf").write_text("1 -1 2 -1 -2\n1 -1 2 -1 -2\n2 -1 -2\n")
    assert cli("mine", tmp_path / "in.spmf", "--min-support", "2", "-o", tmp_path / "p.xlsx").code == 0
    assert pl.read_excel(tmp_path / "p.xlsx").rows() == [("2", 3), ("1 -> 2", 2)]

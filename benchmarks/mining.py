"""footfall beside the other sequence miners that can be installed, from a file to patterns, process start included.

    python -m venv ENVIRONMENT && ENVIRONMENT/bin/pip install -r benchmarks/mining_requirements.txt
    python -m benchmarks.mining DATA/sequences ENVIRONMENT [--only 'sign closed'] [--quick]

The patterns of each peer that finishes are compared with footfall's. A peer is stopped once it is slower than the best
so far.
"""

import argparse
import gzip
import json
import re
import statistics
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from benchmarks.harness import FOOTFALL, row, run_capped, table

HERE = Path(__file__).parent
SPMF = {
    "frequent": ["PrefixSpan", "CM-SPADE", "CM-SPAM"],
    "closed": ["CM-ClaSP", "BIDE+", "CloSpan", "CloFast"],
    "maximal": ["VMSP", "MaxSP"],
}
EFFSPM = ["effspm BTMiner", "effspm HTMiner", "effspm PrefixProjection"]
SINGLE_ITEM_PEERS = {"frequent": ["seq2pat", "prefixspan"], "closed": ["prefixspan"], "maximal": []}
WITH_ITEM_SETS = {"eshop"}
MOST_SECONDS = 60

# For each set and kind: a support at which the fastest peer needs 5 to 60 s, and the peer to try first.
WORKLOADS = {
    "bms1": [(35, "effspm HTMiner"), (37, "CM-ClaSP"), (38, "VMSP")],
    "eshop": [(4800, "CM-SPADE"), (6200, "CM-ClaSP"), (5600, "VMSP")],
    "fifa": [(2100, "effspm HTMiner"), (4000, "CM-ClaSP"), (3800, "VMSP")],
    "kosarak": [(80, "effspm HTMiner"), (115, "CM-ClaSP"), (180, "VMSP")],
    "leviathan": [(35, "effspm HTMiner"), (110, "BIDE+"), (175, "VMSP")],
    "msnbc": [(140, "effspm HTMiner"), (500, "BIDE+"), (600, "VMSP")],
    "sign": [(36, "effspm HTMiner"), (60, "CM-ClaSP"), (85, "VMSP")],
}


class Workload:
    def __init__(self, data, name, kind, support, peers, scratch):
        self.kind, self.support, self.peers, self.scratch = kind, support, peers, scratch
        self.input, self.ours, self.theirs = (scratch / file for file in ("input.spmf", "ours.spmf", "theirs.spmf"))
        self.size = 0
        with self.input.open("w") as plain, (scratch / "effspm.txt").open("w") as negated:
            for line in read_lines(data, name):
                sets = [items.split() for items in line.split("-1")[:-1]]
                self.size += 1
                plain.write(line)
                print(*("-" + " ".join(items) for items in sets), file=negated)

    def footfall(self):
        """The command's time is the better of two, since a run is short enough for one hiccup to matter."""
        command = [*FOOTFALL, "mine", self.input, "--kind", self.kind, "-o", self.ours]
        command += ["--min-support", self.support, "--json"]
        *runs, single = (run_capped([*command, *more], MOST_SECONDS) for more in ([], [], ["--threads", 1]))
        assert not any(run.code for run in [*runs, single]), single.output
        python = self._python(sys.executable, "footfall", MOST_SECONDS)
        assert self._difference("footfall") == {}
        return {
            "patterns": int(re.search(r'"count": (\d+)', runs[0].output)[1]),
            "command": min(run.seconds for run in runs),
            "one thread": single.seconds,
            "python": python["seconds"],
            "bytes": max(run.peak_bytes for run in runs),
        }

    def peer(self, name, seconds):
        self.theirs.unlink(missing_ok=True)
        if name in SPMF[self.kind]:
            jar = next(self.peers.glob("lib/*/site-packages/spmf/binaries/spmf.jar"))
            share = f"{(self.support - 0.5) / self.size:.12f}"  # SPMF rounds up
            run = run_capped(["java", "-Xmx6g", "-jar", jar, "run", name, self.input, self.theirs, share], seconds)
            finished = run.code == 0 and not re.search("Exception|Error", run.output)
            result = {"seconds": run.seconds, "bytes": run.peak_bytes, "finished": finished}
        else:
            result = self._python(self.peers / "bin/python", name, seconds)
        return result | {"differences": self._difference(name)} if result["finished"] else result

    def _python(self, python, name, seconds):
        source = self.scratch / "effspm.txt" if name in EFFSPM else self.input
        arguments = [name, source, self.kind, self.support, seconds, self.theirs]
        start = time.time()
        run = run_capped([python, HERE / "mining_contender.py", *arguments], seconds + MOST_SECONDS)
        mined = re.search(r"mined at ([\d.]+)", run.output)
        seconds = float(mined[1]) - start if mined else run.seconds
        return {"seconds": seconds, "bytes": run.peak_bytes, "finished": run.code == 0}

    def _difference(self, name):
        """In a process of its own, whose memory would otherwise count towards each later child's."""
        conventions = [name not in EFFSPM, name not in [*EFFSPM, "seq2pat"]]  # supports, and single items
        run = run_capped([sys.executable, "-m", "benchmarks.mining_compare", self.ours, self.theirs, *conventions], 120)
        assert run.code == 0, run.output
        return json.loads(run.output)


def contenders(name, kind):
    effspm = EFFSPM if kind == "frequent" else []
    return SPMF[kind] + effspm + ([] if name in WITH_ITEM_SETS else SINGLE_ITEM_PEERS[kind])


def read_lines(data, name):
    with gzip.open(data / f"{name}.spmf.gz", "rt") as file:
        yield from file


def fastest(peers):
    """The fastest to finish, right or wrong: a correct one can only be slower."""
    finished = {name: run["seconds"] for name, run in peers.items() if run["finished"]}
    return min(finished, key=finished.get, default=None)


def run(options):
    results = {}
    for name, (place, kind) in product(WORKLOADS, enumerate(SPMF)):
        support, favourite = WORKLOADS[name][place]
        if not re.search(options.only, key := f"{name} {kind} {support}"):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            workload, peers = Workload(options.data, name, kind, support, options.peers, Path(scratch)), {}
            results[key] = {"footfall": workload.footfall(), "peers": peers}
            for peer in [favourite] if options.quick else dict.fromkeys([favourite, *contenders(name, kind)]):
                best = fastest(peers)
                peers[peer] = workload.peer(peer, peers[best]["seconds"] if best else MOST_SECONDS)
        times = (f"{peer} {'' if run['finished'] else '>'}{run['seconds']:.1f}" for peer, run in peers.items())
        print(f"{key}: footfall {results[key]['footfall']['command']:.2f}", *times, sep=", ", file=sys.stderr)
    return results


def report(options, results):
    from benchmarks.mining_compare import footfall_is_right

    table(
        "Set", "Kind", "Support", "Patterns", "Fastest peer", "Peer", "Command", "Python", "One thread", "Ratio", "MB"
    )
    ratios, disputes = {}, []
    for key, result in sorted(results.items()):
        (name, kind, support), ours, peers = key.split(), result["footfall"], result["peers"]
        best = fastest(peers)
        seconds = peers[best]["seconds"] if best else MOST_SECONDS
        ratios.setdefault(kind, []).append([seconds / ours[way] for way in ("command", "python")])
        memory = [ours["bytes"], *sorted(run["bytes"] for peer, run in peers.items() if peer in SPMF[kind])[:1]]
        cells = [name, kind, f"{int(support):,}", f"{ours['patterns']:,}"]
        cells += [best + "*" * bool(peers[best]["differences"]) if best else "none finished", f"{seconds:.1f}"]
        cells += [f"{ours[way]:.2f}" for way in ("command", "python", "one thread")]
        cells += [f"{seconds / ours['command']:.0f}×", " / ".join(f"{size / 1e6:,.0f}" for size in memory)]
        row(*cells)
        disputes += [(key, peer, run["differences"]) for peer, run in peers.items() if run.get("differences")]
    table("Geometric mean of the ratios", "By the command", "From Python")
    for kind, pairs in ratios.items():
        command, python = map(statistics.geometric_mean, zip(*pairs, strict=True))
        row(kind, f"{command:.1f}×", f"{python:.1f}×")
    if not disputes:
        print("\nEvery peer that finished found the same patterns as footfall.")
    for key, peer, differences in disputes:
        name, kind, support = key.split()
        right = footfall_is_right(read_lines(options.data, name), kind, int(support), differences)
        counts = ", ".join(f"{side['count']:,} {label}" for label, side in differences.items())
        print(f"\n{key}: {peer} has {counts}; the oracle sides with {'footfall' if right else peer}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of NAME.spmf.gz files")
    parser.add_argument("peers", type=Path, help="the peers' environment")
    parser.add_argument("--only", default="", help="a regular expression for workloads, such as 'sign closed'")
    parser.add_argument("--quick", action="store_true", help="only the peer that is expected to be fastest")
    options = parser.parse_args()
    report(options, run(options))

"""Accuracy of wsknn and RecPack on the next-item sets.

python -m benchmarks.accuracy_of_peers DATA ENVIRONMENT
"""

import json
import sys
from pathlib import Path

from benchmarks.harness import succeeding
from benchmarks.public_sets import NAMES, folder_of, print_by_set

PEERS = {"wsknn": ("wsknn", 10), "RecPack sequential rules": ("sequential-rules", 10), "RecPack STAN": ("stan", 60)}


def ask_peer(environment: Path, folder: Path, peer: str, every: int, *options: str) -> dict:
    script = Path(__file__).with_name("recommender_peers.py")
    run = succeeding(environment / "bin/python", script, folder, peer, "--every", every, *options)
    return json.loads(run.output.splitlines()[-1])


def main() -> None:
    data, environment = map(Path, sys.argv[1:])
    columns = {name: {} for name in NAMES if name != "merch"}
    for name, cells in columns.items():
        for title, (peer, every) in PEERS.items():
            found = ask_peer(environment, folder_of(data, name), peer, every)
            cells[f"{title}, every {every}th case"] = f"{found['recall']:.2f} / {found['mrr']:.2f}"
    print_by_set(columns, "Recall / MRR, run here")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Compares the acted-on outcomes of a collected project with whether the PRs' authors replied "Done".

    benches/acted_on_agreement.py RELO WORKSPACE PROJECT

A thread counts as done if a reply by the PR's author starts with that word, which is what Gerrit's button writes.
Only threads with a known outcome are compared. The intervals resample whole PRs. The data root must be `data`.
"""

import json
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

DONE = re.compile(r"\s*done\b", re.IGNORECASE)
RESAMPLES = 2_000

# How many threads there are of each kind: whether the lines changed, and whether the author said "Done".
Table = Counter[tuple[bool, bool]]


def authors_replies(pr: dict[str, Any], thread: int) -> list[str]:
    replies = pr["review_threads"][thread]["comments"][1:]
    return [reply["body"] for reply in replies if reply["author"] == pr["author"]]


def agreement(table: Table) -> float:
    return (table[True, True] + table[False, False]) / table.total()


def kappa(table: Table) -> float:
    changed = (table[True, True] + table[True, False]) / table.total()
    done = (table[True, True] + table[False, True]) / table.total()
    by_chance = changed * done + (1 - changed) * (1 - done)
    return (agreement(table) - by_chance) / (1 - by_chance)


def with_interval(figure: Callable[[Table], float], whole: Table, resamples: list[Table]) -> str:
    figures = sorted(map(figure, resamples))
    tail = len(figures) // 40
    return f"{figure(whole):.3f} ({figures[tail - 1]:.3f} to {figures[-tail]:.3f})"


def summed(tables: list[Table]) -> Table:
    whole: Table = Counter()
    for table in tables:
        whole.update(table)
    return whole


def describe(title: str, prs: list[Table]) -> None:
    whole = summed(prs)
    generator = random.Random(0)
    resamples = [summed(generator.choices(prs, k=len(prs))) for _ in range(RESAMPLES)]
    print(f"{title}: {whole.total()} in {len(prs)} PRs")
    print(f"{'':14}{'Done':>8}{'no Done':>8}")
    for name, is_changed in [("acted on", True), ("not acted on", False)]:
        print(f"{name:14}{whole[is_changed, True]:8}{whole[is_changed, False]:8}")
    print(f"agreement {with_interval(agreement, whole, resamples)}")
    print(f"kappa     {with_interval(kappa, whole, resamples)}")


def main(relo: str, workspace: str, project: str) -> None:
    command = [relo, "-C", workspace, "-q", "results", project, "--acted-on", "--json"]
    # It exits with 4 if some review failed, and prints the acted-on rates all the same.
    results = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if not results.stdout:
        sys.exit(results.returncode)
    all_threads: defaultdict[int, Table] = defaultdict(Counter)
    answered: defaultdict[int, Table] = defaultdict(Counter)
    for thread in json.loads(results.stdout)["acted_on"][project]["threads"]:
        if thread["outcome"] not in ("acted_on", "not_acted_on"):
            continue
        pr = json.loads(Path(workspace, "data", project, "1_collected", f"pr_{thread['pr']}.json").read_bytes())
        replies = authors_replies(pr, thread["thread"])
        kind = (thread["outcome"] == "acted_on", any(DONE.match(reply) for reply in replies))
        all_threads[thread["pr"]][kind] += 1
        if replies:
            answered[thread["pr"]][kind] += 1
    describe("All threads", list(all_threads.values()))
    print()
    describe("Threads that the author answered", list(answered.values()))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])

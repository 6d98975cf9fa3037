"""Accuracy and speed of `check_claim` on labelled claims.

    python benchmarks/claims.py FILE.jsonl [--errors]

Each line has `dataset`, `claim`, `evidence` (a list of strings) and `supported`.
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from pathlib import Path

from langgraph_app.checks.claims import check_claim, coverage

THRESHOLDS = [n / 20 for n in range(6, 19)]


def report(name, counts):
    faithful, altered = (
        sum(n for (s, _), n in counts.items() if s is side) for side in (True, False)
    )
    line = f"{name:12}"
    for label, side, total in (("true", True, faithful), ("false", False, altered)):
        shares = "/".join(f"{counts[side, v]:3}" for v in ("supported", "weak", "unsupported"))
        line += f"  {label} {shares}" if total else " " * (len(label) + 14)
    if faithful and altered:
        passed = counts[True, "supported"] / faithful
        caught = 1 - counts[False, "supported"] / altered
        line += f"  balanced accuracy {(passed + caught) / 2:.1%}"
    print(line)


def cross_validated(cases, folds=5):
    """Balanced accuracy when the threshold of overlap is chosen without the fold it is tried on."""
    shipped, coverage.ENOUGH = coverage.ENOUGH, 0
    # The space gets past the cache of verdicts.
    checks = [check_claim(case["claim"] + " ", case["evidence"]) for case in cases]
    coverage.ENOUGH = shipped
    rows = [
        (check.overlap if check.verdict == "supported" else -1, case["supported"])
        for case, check in zip(cases, checks, strict=True)
    ]
    tried = []
    for fold in range(folds):
        rest = [row for n, row in enumerate(rows) if n % folds != fold]
        best = max(THRESHOLDS, key=lambda t: balanced([(o >= t, truth) for o, truth in rest]))
        tried += [(overlap >= best, truth) for overlap, truth in rows[fold::folds]]
    return balanced(tried)


def balanced(outcomes):
    sides = [[said == truth for said, truth in outcomes if truth is side] for side in (True, False)]
    return sum(sum(side) / len(side) for side in sides) / 2


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--errors", action="store_true", help="list each case that went wrong")
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.file.read_text(encoding="utf-8").splitlines()]
    started = time.process_time()
    checks = [check_claim(case["claim"], case["evidence"]) for case in cases]
    seconds = time.process_time() - started
    counts = defaultdict(Counter)
    for case, check in zip(cases, checks, strict=True):
        counts[case["dataset"]][case["supported"], check.verdict] += 1
        wanted = "supported" if case["supported"] else "unsupported"
        if options.errors and check.verdict != wanted:
            print(
                f"{case['dataset']} -> {check.verdict} {check.overlap}: {case['claim']}",
                *check.reasons,
            )
    print("Counts are supported/weak/unsupported.")
    for name in sorted(counts):
        report(name, counts[name])
    report("all", sum(counts.values(), Counter()))
    print(f"With the threshold cross-validated: {cross_validated(cases):.1%}")
    print(f"{1000 * seconds / len(cases):.2f} ms of CPU a claim")


if __name__ == "__main__":
    main()

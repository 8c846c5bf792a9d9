"""Scores clleak and its peers on workloads whose truth is known."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Callable, Optional, Sequence

from common import SCRATCH, Result, call, environment_for, print_table, program, run_case
from workloads import Workload, generate, real_workloads

REPORTED_SEEDS = 1_000_000  # Those below are for tuning.
PEERS = {"psleak": "psleak's rule, re-implemented", "regrtest": "`regrtest -R`'s rule, re-implemented",
         "rss-line": "a line through RSS", "lsan": "LeakSanitizer"}
Scored = Sequence[tuple[Workload, Result]]


def path_without(*tools: str) -> str:
    for tool in tools:
        (SCRATCH / tool).symlink_to("/bin/true")
    return f"{SCRATCH}:{os.environ['PATH']}"


# These only collect details for a bug report, and would take half of the time.
QUICK_PATH = path_without("clinfo", "dpkg-query")


def judge(workload: Workload) -> Result:
    return run_case(workload.case, environment_for(workload.driver, {**workload.variables, "PATH": QUICK_PATH}))


def is_right(workload: Workload, result: Result) -> bool:
    return bool(result["verdict"] == ("leak" if workload.cause else "pass") and result.get("cause") == workload.cause)


def holds_rate(workload: Workload, result: Result) -> bool:
    metric = result["metrics"][workload.metric]
    return bool(metric.get("low", 1) <= workload.rate <= metric.get("high", 0))


def peer_flags(peer: str, workload: Workload, cycles: int) -> Optional[bool]:
    """With 0 cycles the peer has its own defaults. None if it gave no answer."""
    environment = environment_for(workload.driver, {**workload.variables, "LSAN_OPTIONS": "exitcode=1:symbolize=0"})
    if peer == "lsan":
        process = call([program(workload.case, "loop", "-fsanitize=leak"), cycles or 1000], environment)
        return "detected memory leaks" in process.stderr or (False if process.returncode == 0 else None)
    return {0: False, 1: True}.get(call([program(workload.case, "peers"), peer, cycles], environment).returncode)


def share(answers: Sequence[Optional[bool]]) -> str:
    count = answers.count(True)
    unanswered = f"; {answers.count(None)} without an answer" if None in answers else ""
    return f"{count} of {len(answers)}" + (f" ({count / len(answers):.1%})" if len(answers) > 20 else "") + unanswered


def figures(scored: Scored, late: Scored) -> list[str]:
    flagged = [(workload, result) for workload, result in scored if workload.cause and result["verdict"] == "leak"]
    return [share([result["verdict"] == "leak" for workload, result in scored if workload.cause]),
            share([result["verdict"] == "leak" for workload, result in scored if not workload.cause]),
            share([result["verdict"] not in ("leak", "pass") for _, result in scored]),
            share([holds_rate(workload, result) for workload, result in flagged if workload.rate]),
            share([is_right(*each) for each in flagged]),
            share([result["verdict"] == "leak" for _, result in late])]


def list_mistakes(scored: Scored) -> int:
    mistakes = [(workload, result) for workload, result in scored if not is_right(workload, result)]
    for workload, result in mistakes:
        print(f"{workload.name}: {workload.cause or 'clean'}, but {result['verdict']} {result.get('cause', '')} after "
              f"{result['cycles']} cycles ({result.get('cause_reason') or result.get('reason', '')}); {workload.variables}",
              file=sys.stderr, flush=True)
    for workload, result in scored:
        if workload.rate and result["verdict"] == "leak" and not holds_rate(workload, result):
            print(f"{workload.name}: {workload.rate:g} is not in {result['metrics'][workload.metric]}", file=sys.stderr)
    return len(mistakes)


def split_by_truth(groups: Sequence[Scored], flags: Callable[[Workload, Result], Optional[bool]]) -> list[str]:
    return [share([flags(workload, result) for workload, result in group if bool(workload.cause) == leaks])
            for group in groups for leaks in (True, False)]


def compare_with_peers(pool: ThreadPoolExecutor, groups: Sequence[Scored]) -> None:
    answers = {(peer, is_long, workload.name): pool.submit(peer_flags, peer, workload, result["cycles"] if is_long else 0)
               for group in groups for workload, result in group for peer in PEERS for is_long in (False, True)}
    rows = [["clleak", "its own", *split_by_truth(groups, lambda _, result: bool(result["verdict"] == "leak"))]]
    for peer, label in PEERS.items():
        for is_long in (False, True):
            rows.append([label, "clleak's" if is_long else "its own",
                         *split_by_truth(groups, lambda workload, _: answers[peer, is_long, workload.name].result())])
    print_table(["Judge", "Cycles", "Leaks flagged", "False alarms", "Real leaks flagged", "Real false alarms"], rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000, help="of seeded workloads, half of which leak")
    parser.add_argument("--peers", type=int, metavar="COUNT", help="give the peers only that many of them")
    parser.add_argument("--tune", type=int, metavar="SEED", help="only list the mistakes, from this seed on")
    parser.add_argument("--slice", action="store_true", help="the few that ctest runs; fails on any mistake")
    options = parser.parse_args()
    if options.slice:
        return 1 if list_mistakes([(workload, judge(workload)) for workload in map(generate, range(24))]) else 0

    first = REPORTED_SEEDS if options.tune is None else options.tune
    workloads = [generate(first + number) for number in range(options.count)]
    late = [generate(first + options.count + number, is_late=True) for number in range(options.count // 20)]
    # Twice as many at once as there are cores keeps all of them busy.
    with ThreadPoolExecutor(2 * (os.cpu_count() or 1)) as pool:
        busy = [list(zip(group, pool.map(judge, group))) for group in (workloads, late)]
        list_mistakes(busy[0])
        idle = busy if options.tune is not None else [[(each, judge(each)) for each in group] for group in (workloads, late)]
        names = ["leaks flagged", "clean ones called leaks", "inconclusive or failed", "the interval holds the rate",
                 "the right cause", "later or rarer leaks flagged"]
        print_table(["Figure", "Idle", "All cores busy"], list(zip(names, figures(*idle), figures(*busy))))
        if options.tune is None:
            real = [(workload, judge(workload)) for workload in real_workloads()]
            list_mistakes(idle[0] + real)
            compare_with_peers(pool, [idle[0][:options.peers], real])
    return 0


if __name__ == "__main__":
    sys.exit(main())

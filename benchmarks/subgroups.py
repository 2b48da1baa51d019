"""The best ten subgroups of three tables, beside pysubgroup's."""

import io
import signal
import time
import warnings
from contextlib import redirect_stdout, suppress

import polars as pl

import basketry as bk
from benchmarks.inputs import data_folder
from benchmarks.timing import best, header, ratio, row, shown

TOP, CONDITIONS = 10, 3
PATIENCE = 15  # Seconds.
_OPEN_ENDED = {"nbins": 10, "intervals_only": False}


def subgroups():
    import pysubgroup as ps

    peers = {
        "pysubgroup's defaults, Apriori": (ps.Apriori, {}),
        "pysubgroup, open-ended, Apriori": (ps.Apriori, _OPEN_ENDED),
        "pysubgroup, open-ended, beam": (ps.BeamSearch, _OPEN_ENDED),
    }
    header("Data", "Tool", "Distinct", "Best", "Last", "Ranks won", "Time", "Times as long", left=2)
    for name in "adult", "magic", "spambase":
        frame = pl.read_csv(data_folder() / f"{name}_split.csv.gz", infer_schema_length=None)
        frame = frame.filter(part="train").drop("part").to_pandas()
        ours, seconds = _ours(frame)
        row(name, "Basketry", *_summary(ours), "", shown(seconds), "")
        for tool, (algorithm, cuts) in peers.items():
            scores, taken = _theirs(frame, algorithm, cuts)
            over = "" if scores else "over "
            won = sum(score > own + 1e-12 for score, own in zip(scores, ours, strict=False))
            times = over + shown(taken), over + ratio(taken / seconds)
            row(name, tool, *_summary(scores), won if scores else "", *times)


def _ours(frame):
    def search():
        limits = {"top": TOP, "max_antecedent": CONDITIONS}
        return bk.rules(frame, layout="table", consequent="y=1", **limits)

    return _distinct((r.leverage, r.antecedent_count) for r in search()), best(search)


def _theirs(frame, algorithm, cuts):
    """The scores and the seconds. There are no scores if it takes too long."""
    import pysubgroup as ps

    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGALRM, give_up)
    scores, started = [], time.perf_counter()
    signal.alarm(PATIENCE)
    with (
        suppress(TimeoutError),
        redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        selectors = ps.create_selectors(frame, ignore=["y"], **cuts)
        task = ps.SubgroupDiscoveryTask(
            frame, ps.BinaryTarget("y", 1), selectors, ps.WRAccQF(), TOP, CONDITIONS
        )
        found = algorithm().execute(task).results
        scores = _distinct((score, counts.size_sg) for score, _, counts in found)
    signal.alarm(0)
    return scores, time.perf_counter() - started


def _distinct(scores_and_sizes):
    """A subgroup counts once, though it may come again with a condition that changes nothing."""
    return [score for score, _ in dict.fromkeys(scores_and_sizes)]


def _summary(scores):
    return [len(scores), f"{scores[0]:.4f}", f"{scores[-1]:.4f}"] if scores else [""] * 3

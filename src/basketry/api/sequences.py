"""The verbs that mine what comes after what."""

from dataclasses import replace
from typing import Any, Unpack

from basketry.api.jobs import with_floor
from basketry.api.loading import Options, baskets_in, sequence_reading
from basketry.api.verb import verb
from basketry.errors import OptionError
from basketry.mining.sequences import rules
from basketry.mining.sequences.job import SequenceJob
from basketry.model.patterns import Rules, Sequences
from basketry.model.sequences import by_sequence
from basketry.options.gaps import Gaps
from basketry.options.thresholds import Thresholds
from basketry.options.verbs import SequenceOptions, SequentialRuleOptions


@verb
def sequences(data: Any, **options: Unpack[SequenceOptions]) -> Sequences:
    """Find every pattern such as "a, b → c" that is in enough sequences.

    A pattern counts once for each sequence that holds it.

    Args:
        data: Whatever `load` takes, or what it returned. A sequence is one customer's baskets in
            order of time, a web session, the events of one `per`, or one of a list of sequences.
        min_support: The least share of sequences: 0.01 is 1%. Give this or `min_count`.
        min_count: The least number of sequences.
        kind: "all"; "closed" for the patterns that are in no longer one with the same count; or
            "maximal" for those in no longer frequent one. The last two go with no limit on gaps,
            and the limits on sizes and items apply afterwards.
        top: Only this many of the commonest. No minimum is then needed.

    Examples:
        >>> bk.sequences(bk.examples.orders(), time="Time", top=4, min_size=2)
        4 patterns from 600 sequences (min_size=2, top=4; some rows left out)
        sequence                         count  support
        ───────────────────────────────────────────────
        paint → brushes                    313    0.522
        brushes → picture hooks            308    0.513
        paint → picture hooks              306     0.51
        paint → brushes → picture hooks    275    0.458
    """
    return _job(data, options).sequences()


@verb
def count_sequences(data: Any, **options: Unpack[SequenceOptions]) -> int:
    """Count exactly the patterns that `sequences` would give, and store none of them.

    Args:
        data: The sequences, as for `sequences`.
        min_support: The least share of sequences: 0.01 is 1%. Give this or `min_count`.
        min_count: The least number of sequences.
        kind: As for `sequences`.

    Examples:
        >>> bk.count_sequences(bk.examples.orders(), time="Time", min_count=100)
        191
    """
    return _job(data, options).count()


@verb
def sequential_rules(data: Any, **options: Unpack[SequentialRuleOptions]) -> Rules:
    """Find rules X ⇒ Y in which all the items of X come before all those of Y.

    Within a side, the items may come in any order. `count` is the number of sequences in which the
    rule holds. `antecedent_count` and `consequent_count` are the numbers of sequences that hold a
    side anywhere.

    Args:
        data: As for `sequences`.
        min_support: The least share of sequences: 0.01 is 1%. Give this or `min_count`.
        min_count: The least number of sequences.
        min_confidence: The least share of the left side's sequences in which the right follows.
        min_lift: The least ratio of the confidence to the right side's share of all sequences.
        by: What `top` ranks by: "support", which is the default, "leverage", "confidence" or
            "lift". The last two get a `min_count` if you give no minimum.

    Examples:
        >>> bk.sequential_rules(bk.examples.orders(), time="Time", top=3)
        3 rules from 600 sequences (top=3, by=support; some rows left out)
        antecedent  consequent     count  support  confidence  lift
        ───────────────────────────────────────────────────────────
        paint       brushes          313    0.522       0.790  1.20
        brushes     picture hooks    308    0.513       0.778  1.25
        paint       picture hooks    306     0.51       0.773  1.24
    """
    if options.get("by") == "amount":
        raise OptionError("Sequential rules have no amount to be ranked by.")
    job = _job(data, options)
    thresholds, by = job.thresholds, job.thresholds.by or "support"
    if thresholds.top:
        thresholds = with_floor(replace(thresholds, by=by), job.data, by)
    return rules.sequential_rules(replace(job, thresholds=thresholds, for_rules=True))


def _job(data: Any, options: Options) -> SequenceJob:
    thresholds, gaps = Thresholds.of(options), Gaps.of(options)
    thresholds.refuse_idle_ranking()
    if thresholds.kind not in (None, "closed", "maximal"):
        raise OptionError(f"Patterns are 'all', 'closed' or 'maximal', not {thresholds.kind!r}.")
    if thresholds.kind and (limits := gaps.given()):
        raise OptionError(
            f"kind={thresholds.kind!r} is defined only where any gap is allowed. Leave it or "
            f"{next(iter(limits))}= out."
        )
    if not thresholds.has_minimum and (thresholds.kind == "maximal" or not thresholds.top):
        raise OptionError(
            "Say how common a pattern must be: min_support=0.01 for 1% of the sequences, or "
            "min_count=10 for ten of them." + ("" if thresholds.top else " Or ask for top=100.")
        )
    return SequenceJob(by_sequence(baskets_in(data, sequence_reading(options))), thresholds, gaps)

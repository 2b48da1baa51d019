"""Rules from itemsets that were mined before."""

from dataclasses import dataclass, replace

import numpy as np

from basketry.errors import DataError, OptionError
from basketry.feedback import plural
from basketry.mining.amounts import amounts_from, with_amounts
from basketry.mining.constraints import holding_all
from basketry.mining.counting import count_in, require_same
from basketry.mining.rule_generation import RuleGenerator
from basketry.mining.subsets import Closure, with_subsets
from basketry.mining.top import best_rules
from basketry.model.lists import ItemLists
from basketry.model.patterns import Itemsets, Rules
from basketry.model.transactions import Transactions
from basketry.options.thresholds import UNLIMITED, Thresholds


@dataclass(frozen=True)
class ItemsetsJob:
    itemsets: Itemsets
    baskets: Transactions | None
    thresholds: Thresholds
    budget: int

    def count_rules(self) -> int:
        return len(self.rules()) if self.thresholds.top else self._generator().count()

    def rules(self) -> Rules:
        generator = self._generator()
        if self.thresholds.top:
            rules = best_rules(lambda _: generator, range(1, 2), 0, self.thresholds, self.budget)
        else:
            rules = generator.fitting_rules(self.budget)
        rules = amounts_from(self.itemsets, rules)
        rules = rules if self.baskets is None else with_amounts(rules, self.baskets)
        settings = dict(self.itemsets.settings)
        if self.thresholds.has_minimum:
            settings = {k: v for k, v in settings.items() if k not in ("min_support", "min_count")}
        for name, value in self.thresholds.settings().items():
            tighter = {"min_size": max, "max_size": min}.get(name)
            settings[name] = tighter(value, settings.get(name, value)) if tighter else value
        # At a higher threshold, other itemsets would be the maximal ones.
        raised = settings.get("kind") == "maximal" and self._minimum_count() > self._mined_count()
        why_empty = rules.why_empty and (self.itemsets.why_empty or rules.why_empty)
        return replace(
            rules.also_from(self.baskets),
            settings=settings,
            cut=self.itemsets.cut or rules.cut or raised,
            why_empty=why_empty,
        )

    def _generator(self) -> RuleGenerator:
        itemsets, thresholds = self.itemsets, self.thresholds
        if (thresholds.max_size or 0) > itemsets.settings.get("max_size", UNLIMITED):
            raise OptionError(
                f"These itemsets were mined with max_size={itemsets.settings['max_size']}."
            )
        rows, counts = itemsets.sides["items"], itemsets.counts["count"]
        wanted = (counts >= self._minimum_count()) & (
            itemsets.lists.sizes(rows) <= thresholds.largest_size()
        )
        chosen = np.flatnonzero(wanted)
        if thresholds.containing:  # The others come last, and serve only as subsets.
            lacking = ~holding_all(itemsets.lists, thresholds)[rows[chosen]]
            chosen = chosen[np.argsort(lacking, kind="stable")]
        lists = itemsets.lists.select(rows[chosen]).copy()
        closure = with_subsets(lists, counts[chosen], self.budget)
        if self.baskets is not None or (
            closure.originals < len(closure.sets.counts) and not self._counts_follow()
        ):
            self._count_subsets(closure)
        sets, originals = closure
        held = holding_all(ItemLists(lists.table, sets.offsets, sets.items), thresholds)
        originals = int(held[:originals].sum())
        return RuleGenerator(
            sets,
            lists.table,
            itemsets.n,
            thresholds,
            originals,
            data=self.baskets,
            budget=self.budget,
        )

    def _minimum_count(self) -> int:
        """A lower threshold than the itemsets were mined at would leave rules out unnoticed."""
        asked, floor = self.thresholds.minimum_count(self.itemsets.n), self._mined_count()
        if self.thresholds.has_minimum and asked < floor:
            raise OptionError(
                f"These itemsets go down to a count of {floor:,}, not {asked:,}. "
                "Leave the threshold out, or mine the baskets again."
            )
        return asked

    def _mined_count(self) -> int:
        itemsets = self.itemsets
        mined = Thresholds(*map(itemsets.settings.get, ("min_support", "min_count")))
        if mined.has_minimum:
            return mined.minimum_count(itemsets.n)
        return int(itemsets.counts["count"].min(initial=itemsets.n))

    def _counts_follow(self) -> bool:
        """An itemset has the highest count of its closed supersets, if all of those are here."""
        settings = self.itemsets.settings
        limited = (
            "max_size" in settings
            or "min_size" in settings
            or "containing" in settings
            or self.thresholds.largest_size() < self.itemsets.lists.longest
        )
        return settings.get("kind") == "closed" and not self.itemsets.cut and not limited

    def _count_subsets(self, closure: Closure) -> None:
        sets, originals = closure
        lists = ItemLists(self.itemsets.lists.table, sets.offsets, sets.items)
        if self.baskets is None:
            last = lists.select(np.arange(max(originals, len(lists) - 3), len(lists)))
            raise DataError(
                f"The rules need the counts of {plural(len(lists) - originals, 'subset')} that "
                "these itemsets lack, such as "
                f"{', '.join(map(str, last.series(lists.table.names).to_list()))}. Pass the "
                "baskets as data=."
            )
        counts = count_in(self.baskets, lists.table, lists.as_column())
        require_same(self.baskets, self.itemsets, sets.counts[:originals], counts[:originals])
        sets.counts[:] = counts

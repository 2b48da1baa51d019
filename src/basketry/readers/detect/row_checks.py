"""What the first rows of a table suggested must still be true of the later ones."""

import re

import polars as pl

from basketry.errors import DataError
from basketry.options.reading import Reading
from basketry.readers.detect import heuristics
from basketry.readers.detect.asking import ask
from basketry.readers.detect.roles import Roles
from basketry.readers.detect.witnesses import witnesses_of
from basketry.readers.encode.batch import Guess
from basketry.readers.formats.frames import as_text
from basketry.readers.raw_table import RawTable
from basketry.readers.values.fill_down import blanks_as_nulls
from basketry.readers.values.sql_expression import Conditions

_SAMPLE = 2000


class RowChecks:
    def __init__(
        self, table: RawTable, roles: Roles, where: Conditions | None, reading: Reading
    ) -> None:
        self._table, self._roles = table, roles
        self.columns = witnesses_of(table, roles) if roles.guessed else []
        """The witnesses of a guessed id."""
        asks_for_blanks = re.search(r"(?i)\bnot\s+null\b", " ".join(reading.where))
        self._conditions = where.columns if where and roles.basket and not asks_for_blanks else []
        ids = (at for at in roles.ignored if heuristics.names_basket(table.names[at]))
        self._ignored_ids: dict[int, list[pl.Series]] = {at: [] for at in ids if not roles.basket}

    def check(self, cells: pl.DataFrame) -> None:
        if self._conditions:
            self._refuse_if_only_on_first_lines(cells.head(_SAMPLE))
        self._conditions = []
        for at, hashes in self._ignored_ids.items():
            hashes.append(blanks_as_nulls(cells[str(at)]).drop_nulls().hash())
        if self._roles.ignored and not self._table.named:
            self._refuse_unnumbered(cells)

    def about(self, cells: pl.DataFrame) -> Guess | None:
        table, roles = self._table, self._roles
        if not roles.guessed:
            return None
        options = {"basket": table.names[roles.basket[0]]}
        if roles.item is not None:
            options["item"] = table.names[roles.item]
        witnesses = {str(table.names[at]): cells[str(at)] for at in self.columns}
        return Guess(table.source, options, witnesses)

    def close(self) -> None:
        for at, hashes in self._ignored_ids.items():
            first_differ = hashes and hashes[0].head(_SAMPLE // 2).is_unique().all()
            if first_differ and not pl.concat(hashes).is_unique().all():
                name = self._table.names[at]
                raise ask(
                    f"In {self._table.source}, the first rows each have a {name!r} of their own, "
                    "but later rows share one.",
                    {"basket": name},
                    "If each row is a basket anyway, name the items' columns in columns=.",
                )

    def _refuse_if_only_on_first_lines(self, cells: pl.DataFrame) -> None:
        """`where=` would then keep or drop a basket's first line, and not the basket."""
        ids = [blanks_as_nulls(as_text(cells[str(at)])) for at in self._roles.basket]
        no_id = pl.DataFrame(ids).select(pl.any_horizontal(pl.all().is_null())).to_series()
        keys = pl.DataFrame(ids).to_struct()
        is_later, lacking = keys.eq_missing(keys.shift()) & ~no_id, []
        if no_id.sum() > max(1, len(keys) / 4) and keys.filter(~no_id).is_unique().all():
            is_later, lacking = no_id, list(self._roles.basket)
        starts_several = ~is_later & is_later.shift(-1, fill_value=False)
        for at in self._conditions:
            filled = blanks_as_nulls(cells[str(at)]).is_not_null()
            firsts, later = int((filled & starts_several).sum()), (filled & is_later).sum()
            # A rare value may fall on a first line or two by chance.
            if firsts >= min(6, max(2, starts_several.sum() / 5)) and later <= firsts / 20:
                lacking.append(at)
        if names := [self._table.names[at] for at in dict.fromkeys(lacking)]:
            raise ask(
                f"In {self._table.source}, only a basket's first line has a {names[-1]!r}, so "
                "where= would misjudge all its other lines.",
                {"fill_down": names if names[1:] else names[0]},
                "To keep just the first lines, add IS NOT NULL for that column to where=.",
            )

    def _refuse_unnumbered(self, cells: pl.DataFrame) -> None:
        numbered = cells["0"].str.contains(r"^\s*T?\d+\s*$")
        if len(rows := (~numbered).arg_true()):
            raise DataError(
                f"{self._table.place(cells, rows[0], 0)}: {cells['0'][rows[0]]!r:.60} is no row "
                "number, though the first rows start with one. Mend the line, or if that column "
                "has ids, pass header=False and basket='column_1'."
            )

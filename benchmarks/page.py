"""Puts the tables into docs/performance.md, and draws its chart from them."""

import re
from pathlib import Path

from benchmarks.comparing import WORTH_TIMING

PAGE = Path(__file__).parent.parent / "docs/performance.md"
_CHARTED = {
    "search": "The search, against PyFIM",
    "rules": "Lists to rules, against PyFIM",
    "hierarchy": "With a hierarchy, against PyFIM",
    "closed": "Closed itemsets, against PyFIM",
    "maximal": "Maximal itemsets, against PyFIM",
    "apriori": "Apriori, against PyFIM's",
    "fpgrowth": "FP-growth, against PyFIM's",
    "any-rules": "Any consequent, against rusket",
    "command": "CSV to CSV, against mlxtend",
}


def _section(name):
    return re.compile(rf"(?s)(?<=<!-- {name} -->\n).*?(?=<!-- end -->)")


def put(name, table):
    text, found = _section(name).subn(lambda _: f"\n{table}\n", PAGE.read_text(), 1)
    assert found == 1, f"The page has no place for {name}."
    PAGE.write_text(text)


def _workloads(name):
    """Each one's ratio, and whether the peer took long enough to time."""
    rows = [line.split(" | ") for line in _section(name).search(PAGE.read_text())[0].splitlines()]
    for cells in filter(lambda cells: " ms" in "".join(cells[2:]), rows):
        fastest = min(float(cell.split()[0].replace(",", "")) for cell in cells[3:-1])
        yield float(cells[-1].strip(" |")), fastest > 1000 * WORTH_TIMING


def draw():
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.8), layout="constrained")
    axes = figure.subplots()
    dots = [(at, *dot) for at, name in enumerate(_CHARTED) for dot in _workloads(name)]
    for long, label, fill in ((True, "over", "#0072b2"), (False, "under", "none")):
        rows, ratios = zip(*((at, ratio) for at, ratio, own in dots if own == long), strict=True)
        label = f"The peer takes {label} 100 ms"
        axes.scatter(ratios, rows, facecolors=fill, edgecolors="#0072b2", label=label, zorder=3)
    axes.axvline(1, color="#555555", linewidth=1)
    axes.set(xscale="log", xlabel="How many times as fast Basketry is. Each dot is a workload.")
    axes.set_xticks(ticks := [0.5, 1, 2, 5, 10, 20, 50, 100], [f"{tick:g}×" for tick in ticks])
    axes.set_yticks(range(len(_CHARTED)), _CHARTED.values())
    axes.invert_yaxis()
    axes.minorticks_off()
    axes.grid(color="#e5e5e5")
    axes.spines[:].set_visible(False)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    figure.savefig(PAGE.parent / "images/speed.png", dpi=110, metadata={"Software": None})

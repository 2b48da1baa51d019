"""How often suggestions find a hidden item, beside rivals that were tuned for each split."""

import numpy as np

import basketry as bk
from basketry.recommend.carts import Catalogue
from basketry.recommend.trials import hide_items, hide_steps, hold_out
from benchmarks.baselines import PENALTIES, WALKS, ease, hits, matrix, rp3beta
from benchmarks.inputs import data_folder
from benchmarks.timing import header, row

SETS = {
    "msweb_train.csv.gz": {"basket": "user", "item": "area"},
    "groceries.csv": {},
    "online_retail.csv.gz": {"basket": "InvoiceNo", "item": "StockCode", "customer": False},
    "BMS-WebView-2.dat.gz": {},
    "retail.dat.gz": {},
    "kosarak_100k.dat.gz": {},
    "T10I4D100K.dat.gz": {},
}
_SESSIONS = {
    "access.log.gz": "weblog",
    **dict.fromkeys(["msnbc.seq.gz", "fifa.seq.gz", "kosarak70k.seq.gz"], "sequences"),
}
_SEEDS = 1, 2, 3  # The recommender's constants were chosen on the split of seed 0.
_TUNING_ITEMS = 4000


def hit_rates():
    header(
        "Data", "Trials", "Basketry", "EASE", "RP3beta", "Points over EASE", "Worst split", "Ratio"
    )
    ratios = []
    for name, options in SETS.items():
        data = bk.load(data_folder() / name, **options)
        splits = [_outcomes(data, seed) for seed in _SEEDS]
        ours, theirs, walked = outcomes = np.hstack(splits)
        ratios.append(ours.mean() / theirs.mean())
        worst = min(100 * (split[0].mean() - split[1].mean()) for split in splits)
        rates = (f"{hit.mean():.1%}" for hit in (ours, theirs, walked))
        cells = *rates, _paired(outcomes), f"{worst:+.1f}", f"{ratios[-1]:.3f}"
        row(name.split(".")[0], f"{len(ours):,}", *cells)
    row("Mean", *[""] * 6, f"{np.mean(ratios):.3f}")


def next_page():
    header("Data", "Trials", "In order", "Commonest next pages", "Points over those", "As baskets")
    for name, layout in _SESSIONS.items():
        data = bk.load(data_folder() / name, layout=layout)
        outcomes = np.hstack([_next_page_outcomes(data, seed) for seed in _SEEDS])
        ours, markov, unordered = (f"{hit.mean():.1%}" for hit in outcomes)
        row(
            name.split(".")[0], f"{outcomes.shape[1]:,}", ours, markov, _paired(outcomes), unordered
        )


def _paired(outcomes):
    """The first row's lead over the second. Both have the same trials."""
    leads = 100.0 * outcomes[0] - 100.0 * outcomes[1]
    mean, error = leads.mean(), 1.96 * leads.std(ddof=1) / np.sqrt(len(leads))
    return f"{mean:+.1f} ({mean - error:+.1f} to {mean + error:+.1f})"


def _split(data, seed, hide=hide_items):
    """As `evaluate` makes it."""
    random = np.random.default_rng(seed)
    rows, train = hold_out(data, 0.2, 20_000, random)
    return train, hide(data, rows, random)


def _found_by(recommender, trials):
    carts, hidden, _ = trials.over(recommender.catalogue)
    return (recommender.best_codes(carts, 5) == hidden[:, None]).any(axis=1) & (hidden >= 0)


def _outcomes(data, seed):
    train, trials = _split(data, seed)
    rivals = [
        _tuned(*rival, train, trials, seed) for rival in ((ease, PENALTIES), (rp3beta, WALKS))
    ]
    return np.array([_found_by(bk.Recommender(train), trials), *rivals])


def _tuned(model, settings, train, trials, seed):
    """Choose a setting on a split of the baskets to learn from, and then fit all of them."""
    baskets, *validation = _matrices(*_split(train, seed), _TUNING_ITEMS)
    setting = max(settings, key=lambda setting: hits(model(baskets, setting), *validation).mean())
    baskets, *test = _matrices(train, trials)
    return hits(model(baskets, setting), *test)


def _matrices(train, trials, most_items=None):
    """The baskets, the carts and the hidden items, with the commonest items first."""
    carts, hidden, _ = trials.over(Catalogue(train.table))
    kept = np.argsort(-train.item_counts, kind="stable")[:most_items]
    places = np.full(len(train.table) + 1, -1)
    places[kept] = np.arange(len(kept))
    return matrix(train.lists)[:, kept], matrix(carts)[:, kept], places[hidden]


def _next_page_outcomes(data, seed):
    train, trials = _split(data, seed, hide_steps)
    elements, owners = train.sequences.elements, train.sequences.owners()
    pages, follows = matrix(elements), np.flatnonzero(owners[1:] == owners[:-1])
    steps = (pages[follows].T @ pages[follows + 1]).tocsr()
    carts, hidden, _ = trials.over(Catalogue(train.table))
    order = np.argsort(-train.item_counts, kind="stable")  # Ties go to the commoner page.
    places = np.append(np.argsort(order), -1)
    markov = hits(steps[order][:, order], matrix(carts)[:, order], places[hidden])
    ours, unordered = (bk.Recommender(train, in_order=ordered) for ordered in (True, False))
    return np.array([_found_by(ours, trials), markov, _found_by(unordered, trials)])

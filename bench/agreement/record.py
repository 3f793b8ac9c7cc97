"""Record what scikit-learn, statsmodels and krippendorff say of random annotations.

    pip install scikit-learn statsmodels krippendorff
    python bench/agreement/record.py > agree/testdata/parity.json

A case has one string for each annotator and document, with a letter for each
token: "-" for no label, and "X" for both A and B. null is an unfinished document.
"""

import itertools
import json
import random
from importlib.metadata import version

import krippendorff
import numpy as np
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa


def annotate(rng, people, absent):
    truth = rng.choices("-ABCX", [12, 3, 2, 1, 1], k=rng.randint(8, 40))
    return [
        None if rng.random() < absent else "".join(t if rng.random() > 0.25 else rng.choice("--ABC") for t in truth)
        for _ in range(people)
    ]


def measure(docs, code):
    """code turns a letter into the number of its category."""
    docs = [d for d in docs if sum(row is not None for row in d) > 1]
    table = np.hstack([
        [[code(t) for t in row] if row else [np.nan] * len(next(filter(None, d))) for row in d] for d in docs
    ])
    kappas = []
    for a, b in itertools.combinations(table, 2):
        both = ~np.isnan(a + b)
        if both.any():
            kappas.append(cohen_kappa_score(a[both], b[both]))
    figures = {"cohen": np.mean(kappas), "alpha": krippendorff.alpha(table, level_of_measurement="nominal")}
    if not np.isnan(table).any():  # statsmodels needs every annotator on every token
        figures["fleiss"] = fleiss_kappa(aggregate_raters(table.T)[0])
    return figures


def main():
    rng, cases = random.Random(1), []
    for people, absent in [(2, 0), (3, 0), (5, 0), (3, 0.25), (4, 0.3), (6, 0.5)]:
        docs = [annotate(rng, people, absent) for _ in range(8)]
        cases.append({"docs": docs, "all": measure(docs, "-ABCX".index), "A": measure(docs, lambda t: int(t in "AX"))})
    versions = {name: version(name) for name in ("scikit-learn", "statsmodels", "krippendorff")}
    print(f'{{"versions": {json.dumps(versions)}, "cases": [\n' + ",\n".join(map(json.dumps, cases)) + "\n]}")


if __name__ == "__main__":
    main()

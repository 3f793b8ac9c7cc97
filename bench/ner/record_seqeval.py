"""Record seqeval's scores on random tag sequences, as a fixture for the Go tests.

    pip install seqeval==1.2.2
    python bench/ner/record_seqeval.py > ner/testdata/seqeval.jsonl
"""

import json
import random

from seqeval.metrics import classification_report

LABELS = ["Disease", "Drug", "Lab-value"]


def random_tag(rng, prefixes, labels):
    return "O" if rng.random() < 0.45 else f"{rng.choice(prefixes)}-{rng.choice(labels)}"


def case(rng, prefixes):
    """Tags are drawn freely, so many sequences are ill-formed, as predictions often are."""
    labels = rng.sample(LABELS, rng.randint(2, 3))
    gold = [[random_tag(rng, prefixes, labels) for _ in range(rng.randint(1, 12))] for _ in range(5)]
    predicted = [[random_tag(rng, prefixes, LABELS) if rng.random() < 0.25 else tag for tag in tags] for tags in gold]
    report = classification_report(gold, predicted, output_dict=True, zero_division=0)
    return {
        "gold": [" ".join(tags) for tags in gold],
        "predicted": [" ".join(tags) for tags in predicted],
        "scores": {name: [round(float(row[key]), 9) for key in ("precision", "recall", "f1-score")] for name, row in report.items()},
    }


if __name__ == "__main__":
    generator = random.Random(1)
    for scheme in ["BII", "I", "BIES"] * 8:
        print(json.dumps(case(generator, scheme)))

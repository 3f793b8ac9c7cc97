"""Time preannotate beside spaCy and medspaCy, in one run, with the same term list.

    pip install medspacy "numpy<2"
    go build -o casebook ./cmd/casebook
    python bench/preannotate/compare.py ./casebook [COPIES]

The notes are E3C's English case reports (1.08M words), COPIES times over; the
terms are the names in the Disease and Symptom ontologies. Casebook's time is
that of the whole command: start-up, reading, all 15 classes with the built-in
lexicon besides the list, and writing. The peers' times leave out loading and
writing, and they get less text, since they are slower. It prints wall and
CPU seconds as lines of JSON, which bench/speed makes a table of.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import medspacy
import spacy
from loguru import logger
from medspacy.ner import TargetRule
from spacy.matcher import PhraseMatcher

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
MEDSPACY_NOTES = 500


def read_lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return file.read().split("\n")[:-1]


def read_terms():
    paths = [path for name in ("doid*", "symp*") for path in DATA.glob("vocab/" + name)]
    return sorted({line[6:].lower() for path in paths for line in read_lines(path) if line.startswith("name: ")})


def timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    found = work()
    return time.perf_counter() - wall, time.process_time() - cpu, found


def run_spacy(texts, terms):
    nlp = spacy.blank("en")
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    matcher.add("TERM", list(nlp.tokenizer.pipe(terms)))
    return timed(lambda: sum(len(matcher(doc)) for doc in nlp.tokenizer.pipe(texts)))


def run_medspacy(texts, terms):
    logger.remove()  # its sentence splitter logs every token
    nlp = medspacy.load()  # sentences, target matcher, ConText
    nlp.get_pipe("medspacy_target_matcher").add([TargetRule(term, "TERM") for term in terms])
    return timed(lambda: sum(len(doc.ents) for doc in nlp.pipe(texts)))


def run_casebook(binary, texts, terms):
    with tempfile.TemporaryDirectory() as folder:
        notes, table, out = (Path(folder, name) for name in ("notes.jsonl", "terms.tsv", "out.jsonl"))
        with notes.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps({"id": str(i), "lang": "en", "text": text}) + "\n" for i, text in enumerate(texts))
        table.write_text("term\tkind\n" + "".join(f"{term}\tdisease\n" for term in terms), encoding="utf-8")
        start = time.perf_counter()
        process = subprocess.Popen([binary, "preannotate", notes, "--vocab", table, "-o", out])
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if status != 0:
            sys.exit("casebook failed")
        with out.open(encoding="utf-8") as file:
            return wall, usage.ru_utime + usage.ru_stime, sum(line.count('"start":') for line in file)


def main():
    binary, copies = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 10
    texts, terms = [json.loads(line)["text"] for line in read_lines(DATA / "e3c/en/layer3.jsonl.gz")], read_terms()

    def per_million_words(run, notes):
        wall, cpu, found = run(notes, terms)
        if not found:
            sys.exit("a tool found nothing")
        millions = sum(len(text.split()) for text in notes) / 1e6
        return wall / millions, cpu / millions

    ours = per_million_words(lambda *work: run_casebook(binary, *work), texts * copies)
    for peer, run, notes in [
        (f"spaCy {version('spacy')}: tokens and terms", run_spacy, texts * min(copies, 3)),
        (f"medspaCy {version('medspacy')}: sentences, terms and ConText", run_medspacy, texts[:MEDSPACY_NOTES]),
    ]:
        work = f"`preannotate`, for each million words, with {len(terms):,} terms"
        print(json.dumps({"work": work, "peer": peer, "ours": ours, "theirs": per_million_words(run, notes)}), flush=True)


if __name__ == "__main__":
    main()

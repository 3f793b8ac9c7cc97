"""Time Casebook's tagger beside python-crfsuite, from JSONL text in to JSONL spans out.

    pip install python-crfsuite
    go build -o casebook ./cmd/casebook
    python bench/ner/crfsuite.py ./casebook [ncbi] [maccrobat]

Each side runs as a process of its own, start-up included, and the best of
several runs counts. Tagging is timed on copies of the test notes that add up
to about a million tokens. It prints wall and CPU seconds as lines of JSON, which
bench/speed makes a table of.
"""

import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import pycrfsuite

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
TOKEN = re.compile(r"[^\W\d_]+|\d+(?:[.,']\d+)*|\S")
TAGGED_TOKENS = 1_000_000


def read(path):
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write(path, docs):
    with open(path, "w", encoding="utf-8") as out:
        out.writelines(json.dumps(doc, ensure_ascii=False) + "\n" for doc in docs)


def sentences(text):
    sentence = []
    for token in TOKEN.finditer(text):
        sentence.append(token)
        if token[0] == "." and text[token.end() : token.end() + 1].isspace():
            yield sentence
            sentence = []
    if sentence:
        yield sentence


def features(sentence):
    """The word, its case and affixes, and two words to each side."""
    words = ["", ""] + [token[0].lower() for token in sentence] + ["", ""]
    return [
        ["bias", "w" + w, "p" + w[:3], "s" + w[-3:], "t" + w[-2:], "U" if token[0].isupper() else "T" if token[0].istitle() else "D" if w.isdigit() else "L"]
        + ["a" + words[i], "b" + words[i + 1], "c" + words[i + 3], "d" + words[i + 4]]
        for i, (token, w) in enumerate(zip(sentence, words[2:]))
    ]


def peer_train(notes, model):
    trainer = pycrfsuite.Trainer(params={"c1": 0.1, "c2": 0.1, "max_iterations": 100}, verbose=False)
    for doc in read(notes):
        tags = {}
        for span in doc.get("spans", []):
            if not any(at in tags for at in range(span["start"], span["end"])):
                tags.update(dict.fromkeys(range(span["start"], span["end"]), "I-" + span["label"]))
                tags[span["start"]] = "B-" + span["label"]
        for sentence in sentences(doc["text"]):
            trainer.append(features(sentence), [tags.get(token.start(), "O") for token in sentence])
    trainer.train(model)


def peer_tag(model, notes, out):
    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    docs = read(notes)
    for doc in docs:
        doc.pop("relations", None)
        spans = doc["spans"] = []
        for sentence in sentences(doc["text"]):
            previous = "O"
            for token, tag in zip(sentence, tagger.tag(features(sentence))):
                if tag[0] == "I" and tag[1:] == previous[1:]:
                    spans[-1]["end"] = token.end()
                elif tag != "O":
                    spans.append({"label": tag[2:], "start": token.start(), "end": token.end()})
                previous = tag
    write(out, docs)


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(runs, *command):
    """Return the least wall time and the least CPU time."""
    times = []
    for _ in range(runs):
        wall, cpu = time.perf_counter(), cpu_seconds()
        subprocess.run(command, check=True, capture_output=True)
        times.append((time.perf_counter() - wall, cpu_seconds() - cpu))
    return tuple(map(min, zip(*times)))


def split(casebook, name, work):
    if name == "ncbi":
        return read(DATA / "ncbi-disease/train.jsonl"), read(DATA / "ncbi-disease/dev.jsonl")
    subprocess.run([casebook, "convert", DATA / name, "--lang", "en", "-o", work / "all.jsonl"], check=True)
    docs = read(work / "all.jsonl")
    return [doc for i, doc in enumerate(docs) if i % 4 != 3], docs[3::4]


def compare(casebook, name, work):
    train, test, many, out, model = (work / file for file in ("train.jsonl", "test.jsonl", "many.jsonl", "out.jsonl", "model"))
    train_docs, test_docs = split(casebook, name, work)
    tokens = sum(len(TOKEN.findall(doc["text"])) for doc in test_docs)
    copies = TAGGED_TOKENS // tokens + 1
    write(train, train_docs)
    write(test, test_docs)
    write(many, ({"id": f"{doc['id']}-{n}", "lang": "en", "text": doc["text"]} for n in range(copies) for doc in test_docs))
    peer = [sys.executable, __file__]
    sides = {
        "CRFsuite": ([*peer, "train", train, model], lambda notes: [*peer, "tag", model, notes, out]),
        "Casebook": ([casebook, "ner", "train", train, "-o", model], lambda notes: [casebook, "ner", "tag", model, notes, "-o", out]),
    }
    times, f1 = {}, {}
    for side, (training, tagging) in sides.items():
        runs = 2 if name == "ncbi" else 1
        times[side] = timed(runs, *training), timed(runs, *tagging(many))
        timed(1, *tagging(test))
        scores = json.loads(subprocess.run([casebook, "ner", "eval", test, out, "--json"], check=True, capture_output=True).stdout)
        f1[side] = 100 * scores["micro"]["f1"]
    corpus, peer = {"ncbi": "NCBI disease"}.get(name, name.upper()), "python-crfsuite " + version("python-crfsuite")
    rows = [
        (f"`ner train`, {corpus} (F1 {f1['Casebook']:.1f})", f"{peer} (F1 {f1['CRFsuite']:.1f})"),
        (f"`ner tag`, a million tokens of {corpus}", peer),
    ]
    for (task, peer), ours, theirs in zip(rows, times["Casebook"], times["CRFsuite"]):
        print(json.dumps({"work": task, "peer": peer, "ours": ours, "theirs": theirs}), flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "train":
        peer_train(*sys.argv[2:])
    elif sys.argv[1] == "tag":
        peer_tag(*sys.argv[2:])
    else:
        for corpus in sys.argv[2:] or ["ncbi", "maccrobat"]:
            with tempfile.TemporaryDirectory() as folder:
                compare(sys.argv[1], corpus, Path(folder))

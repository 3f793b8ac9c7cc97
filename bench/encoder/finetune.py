"""Casebook's fine-tune, done in transformers: the same windows, schedule, batches and optimiser.

    finetune.py MODEL TRAIN.jsonl TEST.jsonl [--seeds 0 1 2]

Prints strict F1 on TEST for each seed. With --fold K in place of TEST, it tests on a quarter of TRAIN.
"""

import argparse
import math
import random

import torch
from transformers import AutoModelForTokenClassification, logging

from common import Casebook, code_points, notes, padded

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def prepare(docs, cut, tags):
    """Gives each note its windows as (ids, rows, tags), its words and its gold spans."""
    for doc in docs:
        place, windows = code_points(doc["text"]), cut(text=doc["text"])
        doc["words"] = [(place[w["Start"]], place[w["End"]]) for window in windows for w in window["Words"]]
        doc["gold"] = {(s["label"], s["start"], s["end"]) for s in doc.get("spans", [])}
        marks = [0] * len(doc["words"])
        for label, start, end in sorted(doc["gold"], key=lambda s: (s[1] - s[2], s)):
            inside = [i for i, (a, b) in enumerate(doc["words"]) if a < end and start < b]
            if not any(marks[i] for i in inside):
                for i in inside:
                    marks[i] = tags.index(("B-" if i == inside[0] else "I-") + label)
        marks = iter(marks)
        doc["windows"] = [(w["IDs"], [x["Row"] for x in w["Words"]], [next(marks) for _ in w["Words"]]) for w in windows]


def scores(model, windows):
    logits = model(**padded([w[0] for w in windows], model.config.pad_token_id, DEVICE)).logits
    return torch.cat([logits[i, w[1]] for i, w in enumerate(windows)])


@torch.no_grad()
def f1(model, docs, tags):
    """Takes the likeliest tag of each word, and reads spans as seqeval does in strict IOB2."""
    model.eval()
    hits = total = 0
    for doc in docs:
        found, previous = [], "O"
        for (start, end), best in zip(doc["words"], scores(model, doc["windows"]).argmax(-1).tolist()):
            tag = tags[best]
            if tag[0] == "B":
                found.append((tag[2:], start, end))
            elif tag[0] == "I" and previous[2:] == tag[2:]:
                found[-1] = (*found[-1][:2], end)
            else:
                tag = "O"
            previous = tag
        hits, total = hits + len(set(found) & doc["gold"]), total + len(found) + len(doc["gold"])
    return 200 * hits / max(total, 1)


def batches(docs, limit):
    windows = [w for doc in docs for w in doc["windows"]]
    random.shuffle(windows)
    made = [[]]
    for window in windows:
        if made[-1] and sum(len(w[0]) for w in made[-1]) + len(window[0]) > limit:
            made.append([])
        made[-1].append(window)
    return made


def optimiser(model):
    model.get_input_embeddings().requires_grad_(False)
    trained = [p for p in model.parameters() if p.requires_grad]
    groups = [{"params": [p for p in trained if (p.dim() > 1) == decays], "weight_decay": 0.01 * decays} for decays in (True, False)]
    return torch.optim.AdamW(groups, fused=True), trained


def train(args, docs, tags, seed):
    random.seed(seed)
    torch.manual_seed(seed)
    model = AutoModelForTokenClassification.from_pretrained(args.model, num_labels=len(tags), dtype=torch.float32).to(DEVICE)
    counts = torch.bincount(torch.tensor([t for d in docs for w in d["windows"] for t in w[2]]), minlength=len(tags)) + 1
    model.classifier.bias.data.copy_((counts / counts[0]).log())
    adam, trained = optimiser(model)
    docs = random.sample(docs, len(docs))
    held, rest = docs[: len(docs) // 5], docs[len(docs) // 5 :]
    tokens = sum(len(w[0]) for d in docs for w in d["windows"])
    limit = min(max(tokens // 20, 128), args.batch)
    epochs = min(max(args.steps * limit // tokens, 4), 30)
    closing = math.floor(0.3 * epochs + 0.5)
    close_at, best, best_epoch, epoch = epochs - closing, 0, 0, 0
    while epoch < close_at + closing:
        model.train()
        dealt = batches(docs if epoch >= close_at else rest, limit)
        for i, batch in enumerate(dealt):
            now = epoch + (i + 0.5) / len(dealt)
            done = min(now, close_at) / epochs
            for group in adam.param_groups:
                group["lr"] = args.rate * min(done / 0.1, (1 - done) / 0.9) * (1 - max(now - close_at, 0) / closing)
            torch.nn.functional.cross_entropy(scores(model, batch), torch.tensor([t for w in batch for t in w[2]], device=DEVICE)).backward()
            torch.nn.utils.clip_grad_norm_(trained, 1)
            adam.step()
            adam.zero_grad()
        if epoch < close_at:
            if (score := f1(model, held, tags)) > best or best == 0:
                best, best_epoch = score, epoch
            elif epoch - best_epoch >= max(3, closing):
                close_at = epoch + 1
        epoch += 1
    return model, epoch


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("train")
    parser.add_argument("test", nargs="?")
    parser.add_argument("--fold", type=int, nargs="+", default=[None])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--rate", type=float, default=5e-5)
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--batch", type=int, default=512)
    args = parser.parse_args()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    docs, test = notes(args.train), notes(args.test) if args.test else []
    tags = ["O"] + [role + label for label in sorted({s["label"] for d in docs for s in d.get("spans", [])}) for role in ("B-", "I-")]
    cut = Casebook("windows", args.model)
    prepare(docs + test, cut, tags)
    cut.close()
    for fold in args.fold:
        for seed in args.seeds:
            model, epochs = train(args, [d for i, d in enumerate(docs) if i % 4 != fold], tags, seed)
            print(f"{args.train} rate {args.rate} steps {args.steps} batch {args.batch} fold {fold} seed {seed} epochs {epochs}",
                  f"F1 {f1(model, test or docs[fold::4], tags):.2f}", flush=True)

"""Times training and tagging on E3C notes beside PyTorch and ONNX Runtime, in turns within one run.

    speed.py MODEL_FILE EXPORTED_FOLDER [--threads 2] [--rounds 5] [--only train|tag]

It takes about three minutes, and needs a quiet machine. The peers are given Casebook's windows ready-made
and sorted by length, so that they pad little, and tag at the batch size that suits each best. Casebook's
tagging time includes tokenising, decoding and any linear tagger. Linux only: it reads CPU time from /proc.
"""

import argparse
import os
import statistics
import time
from pathlib import Path

import onnxruntime
import torch
from transformers import AutoModelForTokenClassification

from common import DATA, Casebook, notes, padded
from finetune import optimiser
from onnx_peer import inputs_of, write_int8


def cpu_seconds(ours):
    fields = Path(f"/proc/{ours.process.pid}/stat").read_text().split()
    return time.process_time() + (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def race(title, ours, runs, warm_up, work):
    """Prints the median time of each run on the work, and its ratio to Casebook's."""
    times = {name: [] for name in runs}
    for run in runs.values():
        run(warm_up)
    for _ in range(args.rounds):
        for name, run in runs.items():
            cpu, wall = cpu_seconds(ours), time.perf_counter()
            run(work)
            times[name].append((cpu_seconds(ours) - cpu, time.perf_counter() - wall))
    medians = {name: [statistics.median(column) for column in zip(*rows)] for name, rows in times.items()}
    print(f"{title}, {args.threads} threads, load {os.getloadavg()[0]:.1f}")
    for name, (cpu, wall) in medians.items():
        print(f"  {name:34} CPU {cpu:6.2f} s ({cpu / medians['Casebook'][0]:.2f}x)  wall {wall:6.2f} s ({wall / medians['Casebook'][1]:.2f}x)", flush=True)
    ours.close()


def rows_of(window):
    return [word["Row"] for word in window["Words"]]


def count(windows):
    return sum(len(w["IDs"]) for w in windows)


def training(model, windows):
    adam, trained = optimiser(model.train())
    adam.param_groups[0]["lr"] = adam.param_groups[1]["lr"] = 1e-6

    def steps(batches, bf16):
        for batch in batches:
            inputs = padded([w["IDs"] for w in batch], model.config.pad_token_id)
            labels = torch.full_like(inputs["input_ids"], -100)
            for row, window in zip(labels, batch):
                row[rows_of(window)] = 0
            with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
                loss = model(**inputs, labels=labels).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, 1)
            adam.step()
            adam.zero_grad()

    batches = [[]]
    for window in sorted(windows, key=lambda w: len(w["IDs"])):
        if count([*batches[-1], window]) > 512:
            batches.append([])
        batches[-1].append(window)
    ours = Casebook("train", args.folder)
    work = [batches[(2 * i + 1) * len(batches) // (2 * args.steps)] for i in range(args.steps)]  # from short windows to long
    runs = {"Casebook": lambda b: [ours(batch=[w["IDs"] for w in batch], rows=[rows_of(w) for w in batch]) for batch in b], "PyTorch fp32": lambda b: steps(b, False)}
    if torch.ops.mkldnn._is_mkldnn_bf16_supported():  # elsewhere it is emulated, and far slower than fp32
        runs["PyTorch bf16"] = lambda b: steps(b, True)
    race(f"Training, {len(work)} steps of {sum(map(count, work))} tokens", ours, runs, work[:1], work)


def onnx_int8(model):
    small = Path(args.folder) / "int8.onnx"
    if not small.exists():
        write_int8(model, small)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = args.threads
    options.add_session_config_entry("session.force_spinning_stop", "1")  # or it would spin in the others' turns
    return onnxruntime.InferenceSession(small, options)


def tagging(model, texts):
    session, ours = onnx_int8(model.eval()), Casebook("tag", args.model)

    def batches(texts, size):
        ordered = sorted((w["IDs"] for text in texts for w in windows[text]), key=len)
        return [padded(ordered[i : i + size], model.config.pad_token_id) for i in range(0, len(ordered), size)]

    def seconds(run, size):
        start = time.perf_counter()
        for batch in batches(texts[:2], size):
            run(batch)
        return time.perf_counter() - start

    peers = {
        "PyTorch fp32": torch.inference_mode()(lambda batch: model(**batch).logits),
        "ONNX Runtime int8": lambda batch: torch.from_numpy(session.run(None, inputs_of(batch))[0]),
    }
    sample = batches(texts[:1], 4)[0]
    exact, rough = (run(sample)[sample["attention_mask"] > 0] for run in peers.values())
    print(f"ONNX Runtime's scores differ from PyTorch's by {(rough - exact).norm() / exact.norm():.1%}")
    runs = {"Casebook": lambda texts: ours(texts=texts)}
    for name, run in peers.items():
        size = min((1, 4, 8), key=lambda size, run=run: seconds(run, size))
        runs[f"{name}, batches of {size}"] = lambda texts, run=run, size=size: [run(batch) for batch in batches(texts, size)]
    race(f"Tagging, {len(texts)} notes of {sum(count(windows[text]) for text in texts)} tokens", ours, runs, texts[:2], texts)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model")
parser.add_argument("folder")
for option, default in {"threads": 2, "rounds": 5, "steps": 4, "notes": 8}.items():
    parser.add_argument(f"--{option}", type=int, default=default)
parser.add_argument("--only", choices=["train", "tag"])
args = parser.parse_args()
torch.set_num_threads(args.threads)
os.environ["GOMAXPROCS"] = str(args.threads)
cut = Casebook("windows", args.folder)
windows = {note["text"]: cut(text=note["text"]) for note in notes(DATA / "e3c/it/entities-test.jsonl")}
cut.close()
peer = AutoModelForTokenClassification.from_pretrained(args.folder, dtype=torch.float32)
if args.only != "train":
    tagging(peer, list(windows)[: args.notes])
if args.only != "tag":
    training(peer, [w for each in windows.values() for w in each])

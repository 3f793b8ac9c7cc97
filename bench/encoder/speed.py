"""Times training and tagging on E3C notes beside PyTorch and ONNX Runtime, in turns within one run.

    speed.py MODEL_FILE EXPORTED_FOLDER [--threads 2] [--rounds 3] [--only train|tag]

The peers are given Casebook's windows ready-made, sorted by length for tagging. Casebook's
tagging time includes tokenising and decoding. Linux only: it reads CPU time from /proc.
"""

import argparse
import os
import random
import statistics
import time
from pathlib import Path

import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoModelForTokenClassification

from common import DATA, Casebook, notes, padded
from finetune import optimiser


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


def training(model, windows):
    adam, trained = optimiser(model.train())
    adam.param_groups[0]["lr"] = adam.param_groups[1]["lr"] = 1e-6

    def steps(batches, bf16):
        for batch in batches:
            inputs = padded(batch, model.config.pad_token_id)
            with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
                loss = model(**inputs, labels=torch.where(inputs["attention_mask"] > 0, 0, -100)).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, 1)
            adam.step()
            adam.zero_grad()

    random.Random(1).shuffle(windows)
    batches = [[]]
    for ids in windows:
        if sum(map(len, batches[-1])) + len(ids) > 512:
            batches.append([])
        batches[-1].append(ids)
    ours, work = Casebook("train", args.folder), batches[1 : 1 + args.steps]
    runs = {"Casebook": lambda b: [ours(batch=batch) for batch in b], "PyTorch fp32": lambda b: steps(b, False)}
    if torch.ops.mkldnn._is_mkldnn_bf16_supported():  # elsewhere it is emulated, and far slower than fp32
        runs["PyTorch bf16"] = lambda b: steps(b, True)
    race(f"Training, {len(work)} steps of {sum(len(ids) for b in work for ids in b)} tokens", ours, runs, batches[:1], work)


def onnx_int8(model):
    """Exports the model, fuses its layers and quantises its weights, as ONNX Runtime's guide for transformers says."""
    plain, fused, small = (Path(args.folder) / f"{name}.onnx" for name in ("plain", "fused", "int8"))
    if not small.exists():
        from onnxruntime.transformers.optimizer import optimize_model

        inputs = padded([[0, 9, 9, 2], [0, 9, 2]], model.config.pad_token_id)
        axes = {name: {0: "batch", 1: "length"} for name in [*inputs, "logits"]}
        torch.onnx.export(model, tuple(inputs.values()), plain, input_names=list(inputs), output_names=["logits"], dynamic_axes=axes, dynamo=False)
        optimised = optimize_model(str(plain), "bert", model.config.num_attention_heads, model.config.hidden_size, opt_level=0)
        print("ONNX Runtime fused:", {name: n for name, n in optimised.get_fused_operator_statistics().items() if n})
        optimised.save_model_to_file(str(fused))
        quantize_dynamic(fused, small, weight_type=QuantType.QInt8, op_types_to_quantize=["MatMul", "Attention"], extra_options={"DefaultTensorType": 1})
        plain.unlink()
        fused.unlink()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = args.threads
    options.add_session_config_entry("session.force_spinning_stop", "1")  # or it would spin in the others' turns
    return onnxruntime.InferenceSession(small, options)


def tagging(model, texts):
    session, ours = onnx_int8(model.eval()), Casebook("tag", args.model)

    def batches(texts):
        ordered = sorted((ids for text in texts for ids in windows[text]), key=len)
        return (padded(ordered[i : i + 4], model.config.pad_token_id) for i in range(0, len(ordered), 4))

    runs = {
        "Casebook": lambda texts: ours(texts=texts),
        "PyTorch fp32": torch.inference_mode()(lambda texts: [model(**batch) for batch in batches(texts)]),
        "ONNX Runtime int8": lambda texts: [session.run(None, {k: v.numpy() for k, v in batch.items()}) for batch in batches(texts)],
    }
    race(f"Tagging, {len(texts)} notes of {sum(len(ids) for text in texts for ids in windows[text])} tokens", ours, runs, texts[:2], texts)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model")
parser.add_argument("folder")
for option, default in {"threads": 2, "rounds": 3, "steps": 3, "notes": 6}.items():
    parser.add_argument(f"--{option}", type=int, default=default)
parser.add_argument("--only", choices=["train", "tag"])
args = parser.parse_args()
torch.set_num_threads(args.threads)
os.environ["GOMAXPROCS"] = str(args.threads)
cut = Casebook("windows", args.folder)
windows = {note["text"]: [w["IDs"] for w in cut(text=note["text"])] for note in notes(DATA / "e3c/it/entities-test.jsonl")}
cut.close()
peer = AutoModelForTokenClassification.from_pretrained(args.folder, dtype=torch.float32)
if args.only != "train":
    tagging(peer, list(windows)[: args.notes])
if args.only != "tag":
    training(peer, [ids for each in windows.values() for ids in each])

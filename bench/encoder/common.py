"""What the scripts in this folder share. They run from the root of the checkout."""

import gzip
import json
import os
import subprocess
from pathlib import Path

DATA = Path(os.environ.get("CASEBOOK_DATA", "../shared/data"))


def notes(path):
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


class Casebook:
    """A job of the program in this folder, which ENCODER_BENCH names once it is built."""

    def __init__(self, job, model):
        command = [os.environ.get("ENCODER_BENCH", "./encoder.test"), job, str(model)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def __call__(self, **request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def close(self):
        self.process.stdin.close()
        self.process.wait()


def code_points(text):
    """Maps offsets in bytes to offsets in code points."""
    places, at = {0: 0}, 0
    for i, char in enumerate(text):
        at += len(char.encode())
        places[at] = i + 1
    return places


def padded(sequences, pad, device="cpu"):
    import torch

    longest = max(map(len, sequences))
    return {
        "input_ids": torch.tensor([s + [pad] * (longest - len(s)) for s in sequences], device=device),
        "attention_mask": torch.tensor([[1] * len(s) + [0] * (longest - len(s)) for s in sequences], device=device),
    }

"""Compares ids, offsets and float32 states with tokenizers and transformers, on all E3C and Czech text.

    parity.py [MODEL...]
"""

import html
import re
import sys

import torch
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer
from transformers import AutoModel, logging

from common import DATA, Casebook, code_points, notes

MODELS = [
    "FacebookAI/xlm-roberta-base",
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/roberta-base",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
]

czech = [path.read_text(encoding="utf-8") for path in sorted(DATA.glob("czech-sample/**/*.txt"))]
e3c = [note["text"] for path in sorted(DATA.glob("e3c/*/*.jsonl*")) for note in notes(path)]
e3c += [html.unescape(re.search('sofaString="([^"]*)"', p.read_text(encoding="utf-8"))[1]) for p in sorted(DATA.glob("e3c/*/layer1/*"))]
samples = [(czech[0], 512), (czech[1], 30)] + [(notes(DATA / f"e3c/{lang}/entities-train.jsonl")[0]["text"], 128) for lang in ("en", "it", "es")]
logging.set_verbosity_error()
logging.disable_progress_bar()
failed = False
for name in sys.argv[1:] or MODELS:
    theirs = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))
    theirs.no_padding()
    theirs.no_truncation()
    ours, different, pieces = Casebook("pieces", name), 0, 0
    for text in czech + e3c:
        want, place = theirs.encode(text, add_special_tokens=False), code_points(text)
        got = [(p["ID"], (place[p["Start"]], place[p["End"]])) for p in ours(text=text)]
        pieces += len(got)
        different += got != list(zip(want.ids, want.offsets))
    ours.close()

    batch = []
    for text, length in samples:
        theirs.enable_truncation(length)
        batch.append(theirs.encode(text).ids)
    model, ours, error = AutoModel.from_pretrained(name, dtype=torch.float32).eval(), Casebook("states", name), 0
    with torch.no_grad():
        for ids, got in zip(batch, ours(batch=batch)):
            error = max(error, (model(torch.tensor([ids])).last_hidden_state.flatten() - torch.tensor(got["Data"])).abs().max().item())
    ours.close()
    print(f"{name}: {different} of {len(czech + e3c)} texts differ ({pieces} pieces); states differ by at most {error:.1e}", flush=True)
    failed |= different > 0 or error > 1e-4
sys.exit(failed)

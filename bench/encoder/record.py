"""Records the fixtures of package encoder from tokenizers and transformers: three tiny models with random weights."""

import json
from pathlib import Path

import sentencepiece
import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModelForTokenClassification

from common import code_points, notes
from finetune import optimiser

OUT = Path("encoder/testdata")
CORPUS = [note["text"] for note in notes("ner/testdata/invented-train.jsonl")]
TEXTS = CORPUS[:3] + json.loads((OUT / "texts.json").read_text(encoding="utf-8"))
MARKS = ["<s>", "<pad>", "</s>", "<unk>"]


def chars_map():
    """A small precompiled normaliser, made by SentencePiece itself."""
    rules = OUT / "rules.tsv"
    pairs = {"µ": "μ", "²": "2", "\u00a0": " ", "\n": " ", "\r": " ", "\t": " ", "½": "1⁄2", "ﬁ": "fi", "℃": "°C", "e\u0301": "é", "\x07": ""}
    rules.write_text("".join("\t".join(" ".join(f"{ord(c):X}" for c in side) for side in pair) + "\n" for pair in pairs.items()))
    from sentencepiece.sentencepiece_model_pb2 import NormalizerSpec

    spec = NormalizerSpec.FromString(sentencepiece.SentencePieceNormalizer(rule_tsv=str(rules)).serialized_normalizer_spec())
    rules.unlink()
    return spec.precompiled_charsmap


def tokenizer(family):
    if family == "bert":
        made, trainer = Tokenizer(models.WordPiece(unk_token="<unk>")), trainers.WordPieceTrainer(vocab_size=300, special_tokens=MARKS)
        made.normalizer, made.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    elif family == "roberta":
        made = Tokenizer(models.BPE())
        trainer = trainers.BpeTrainer(vocab_size=400, special_tokens=MARKS, initial_alphabet=pre_tokenizers.ByteLevel.alphabet())
        made.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    else:
        made, trainer = Tokenizer(models.Unigram()), trainers.UnigramTrainer(vocab_size=300, special_tokens=MARKS, unk_token="<unk>")
        made.normalizer = normalizers.Precompiled(chars_map())
        made.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    made.train_from_iterator(CORPUS + TEXTS[3:6], trainer)
    made.post_processor = processors.TemplateProcessing(single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    if family == "roberta":
        made.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    return made


def record(family):
    folder = OUT / family
    folder.mkdir(exist_ok=True)
    made = tokenizer(family)
    made.save(str(folder / "tokenizer.json"), pretty=False)
    config = AutoConfig.for_model(
        family, vocab_size=made.get_vocab_size(), hidden_size=24, num_hidden_layers=2, num_attention_heads=2, intermediate_size=40,
        max_position_embeddings=42, pad_token_id=1, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0,
        id2label={0: "O", 1: "B-Disease", 2: "I-Disease"},
    )
    torch.manual_seed(1)
    model = AutoModelForTokenClassification.from_config(config)
    for parameter in model.parameters():
        parameter.data += 0.15 * torch.randn_like(parameter)
    model.save_pretrained(folder)

    pieces = []
    for text in TEXTS:
        encoding, place = made.encode(text, add_special_tokens=False), {v: k for k, v in code_points(text).items()}
        pieces.append({"text": text, "pieces": [[id, place[a], place[b]] for id, (a, b) in zip(encoding.ids, encoding.offsets)]})
    batch = [made.encode(text).ids[:length] for text, length in zip(CORPUS, (40, 7, 19))]
    (folder / "recorded.json").write_text(json.dumps({"texts": pieces, "batch": batch}, ensure_ascii=False), encoding="utf-8")

    # The loss is half the sum of the squared scores, so that its gradient is the scores themselves.
    adam, trained = optimiser(model.train())
    recorded = {}
    for step in range(3):
        scores = torch.cat([model(torch.tensor([ids])).logits[0] for ids in batch])
        (scores.square().sum() / 2).backward()
        if step == 0:
            prefix = model.base_model_prefix + "."
            recorded = {name.removeprefix(prefix): p.grad.clone() for name, p in model.named_parameters() if p.grad is not None}
        recorded[f"scores{step}"] = scores.detach()
        torch.nn.utils.clip_grad_norm_(trained, 1)
        adam.param_groups[0]["lr"] = adam.param_groups[1]["lr"] = 0.01
        adam.step()
        adam.zero_grad()
    save_file(recorded, folder / "recorded.safetensors")


for name in ("bert", "roberta", "xlm-roberta"):
    record(name)

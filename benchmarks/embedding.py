"""Knockon's embedding of real tweets, against a plain fp32 loop over batches of 64 in the file's order.

python -m benchmarks.embedding LABELLED.jsonl [--tweets 640] [--encoder FacebookAI/roberta-base]
"""

import argparse
import json
import time
from itertools import islice
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from knockon.adapters.hub.models import download, resolve_revision
from knockon.models.classifiers.encoder import Encoder
from knockon.models.hardware import best_device, fast_dtype

BATCH = 64


def plain_loop(files, texts, device):
    tokenizer, model = AutoTokenizer.from_pretrained(files), AutoModel.from_pretrained(files).to(device).eval()
    started = time.perf_counter()
    with torch.inference_mode():
        for start in range(0, len(texts), BATCH):
            tokens = tokenizer(texts[start : start + BATCH], padding=True, truncation=True, return_tensors="pt")
            model(**tokens.to(device)).last_hidden_state.cpu()
    return time.perf_counter() - started


def knockon(files, texts, spans, device):
    encoder = Encoder(files, device, fast_dtype(device))
    started = time.perf_counter()
    list(encoder.encode(texts, spans))
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--tweets", type=int, default=640)
    parser.add_argument("--encoder", default="FacebookAI/roberta-base")
    options = parser.parse_args()
    with options.labelled.open(encoding="utf-8") as lines:
        records = list(islice((record for record in map(json.loads, lines) if record["events"]), options.tweets))
    texts = [record["tweet_text"] for record in records]
    spans = [[tuple(event["span"]) for event in record["events"]] for record in records]
    files, device = download(options.encoder, resolve_revision(options.encoder)), best_device()

    plain, ours = plain_loop(files, texts, device), knockon(files, texts, spans, device)
    print(f"{len(texts):,} tweets on {device}; Knockon in {fast_dtype(device)}")
    print(f"plain {len(texts) / plain:.1f} a second, Knockon {len(texts) / ours:.1f}: {plain / ours:.2f} times as fast")


if __name__ == "__main__":
    main()

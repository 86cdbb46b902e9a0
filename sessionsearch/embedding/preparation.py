"""Make the default model's word table. This happens once, and is the only use of the network by default."""

import io
import json
import logging
import re
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from huggingface_hub.utils.tqdm import disable_progress_bars
from numpy.typing import NDArray
from tokenizers import Tokenizer

from sessionsearch.embedding.table import FIRST_WORD, unit
from sessionsearch.errors import ModelUnavailableError
from sessionsearch.model import Progress
from sessionsearch.writing import write_atomically

MODEL = "Xenova/all-MiniLM-L6-v2"  # the ONNX export of sentence-transformers/all-MiniLM-L6-v2
WORD_LIST = "HuggingFaceTB/SmolLM2-135M-Instruct"
"""Only its vocabulary is fetched. That was drawn partly from code, so it has the words that MiniLM's breaks up."""
FRAMES = (("", ""), ("software", ""), ("fix the", "in the code"))
"""Each word is read alone and between these, which brings out its sense in programming."""
DIMENSIONS = 192
WHITENING = 0.25
BATCH = 256
STEP = "Preparing the model (once)"


def prepare_table(folder: Path, progress: Progress) -> None:
    progress(STEP, 0, 1)
    onnxruntime.disable_telemetry_events()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        layout = json.loads(_fetch(MODEL, "tokenizer.json")) | {"padding": None, "truncation": None}
        tokenizer, vocabulary = Tokenizer.from_str(json.dumps(layout)), layout["model"]["vocab"]
        listed = json.loads(_fetch(WORD_LIST, "tokenizer.json"))["model"]["vocab"]
        words = sorted({m[1].lower() for t in listed if (m := re.fullmatch("Ġ?([A-Za-z]{4,})", t))} - set(vocabulary))
        pieces = [[token] for token in range(len(vocabulary))] + [_tokens(tokenizer, word) for word in words]
        vectors = _reduced(_meanings(_fetch(MODEL, "onnx/model_quantized.onnx"), tokenizer, pieces, progress))
        vocabulary |= {word: number for number, word in enumerate(words, len(vocabulary))}
        # A word is the sum of its pieces, in which a stem should outweigh its ending.
        lengths = [len(token.removeprefix("##")) for token in sorted(vocabulary, key=vocabulary.get)]
        np.save(table := io.BytesIO(), vectors * np.array(lengths, np.float32)[:, None])
        write_atomically(folder / "tokenizer.json", [json.dumps(layout).encode()])
        write_atomically(folder / "table.npy", [table.getvalue()])
    except Exception as error:  # the hub's client, the runtime and the disk each fail in their own way
        reason = str(error).partition("\n")[0].partition(". ")[0]
        raise ModelUnavailableError(f"the embedding model could not be fetched ({reason})") from error


def _fetch(repository: str, name: str) -> bytes:
    with tempfile.TemporaryDirectory() as downloads, disable_progress_bars():
        return Path(hf_hub_download(repository, name, cache_dir=downloads)).read_bytes()


def _tokens(tokenizer: Tokenizer, text: str) -> list[int]:
    return list(tokenizer.encode(text, add_special_tokens=False).ids)


def _meanings(model: bytes, tokenizer: Tokenizer, words: list[list[int]], progress: Progress) -> NDArray[np.float32]:
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    by_length = defaultdict(list)
    for row, word in enumerate(words):
        by_length[len(word)].append(row)
    batches = [rows[start : start + BATCH] for rows in by_length.values() for start in range(0, len(rows), BATCH)]
    total = np.zeros((len(words), session.get_outputs()[0].shape[-1]), np.float32)
    for turn, (before, after) in enumerate(FRAMES):
        first, last = _tokens(tokenizer, f"[CLS] {before}"), _tokens(tokenizer, f"{after} [SEP]")
        vectors = np.empty_like(total)
        for number, rows in enumerate(batches, 1):
            batch = np.array([first + words[row] + last for row in rows], np.int64)
            inputs = {"input_ids": batch, "attention_mask": np.ones_like(batch), "token_type_ids": np.zeros_like(batch)}
            vectors[rows] = unit(session.run(None, inputs)[0].mean(axis=1))
            progress(STEP, turn * len(batches) + number, len(FRAMES) * len(batches))
        total += unit(vectors - vectors[FIRST_WORD:].mean(axis=0))  # what all share is the frame
    return total


def _reduced(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """The main components, partly evened out."""
    variances, axes = np.linalg.eigh(np.cov(vectors[FIRST_WORD:], rowvar=False))
    return unit(vectors @ (axes[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** (WHITENING / 2)))

"""Make the default model's word table. This happens once, and is the only use of the network by default."""

import io
import logging
import tempfile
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

REPOSITORY = "Xenova/all-MiniLM-L6-v2"  # the ONNX export of sentence-transformers/all-MiniLM-L6-v2
DIMENSIONS = 192
WHITENING = 0.25
BATCH = 256
STEP = "Preparing the model (once)"


def prepare_table(folder: Path, progress: Progress) -> None:
    progress(STEP, 0, 1)
    onnxruntime.disable_telemetry_events()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        with tempfile.TemporaryDirectory() as downloads, disable_progress_bars():
            tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json", cache_dir=downloads))
            model = Path(hf_hub_download(REPOSITORY, "onnx/model_quantized.onnx", cache_dir=downloads)).read_bytes()
        tokenizer.no_padding()
        tokenizer.no_truncation()
        table = io.BytesIO()
        np.save(table, _reduced(_token_vectors(model, tokenizer, progress)))
        write_atomically(folder / "tokenizer.json", [tokenizer.to_str().encode()])
        write_atomically(folder / "table.npy", [table.getvalue()])
    except Exception as error:  # the hub's client, the runtime and the disk each fail in their own way
        reason = str(error).partition("\n")[0].partition(". ")[0]
        raise ModelUnavailableError(f"{REPOSITORY} could not be fetched ({reason})") from error


def _token_vectors(model: bytes, tokenizer: Tokenizer, progress: Progress) -> NDArray[np.float32]:
    """Each token's embedding as a sentence of its own."""
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    size = tokenizer.get_vocab_size()
    sentences = np.full((size, 3), [tokenizer.token_to_id("[CLS]"), 0, tokenizer.token_to_id("[SEP]")], np.int64)
    sentences[:, 1] = np.arange(size)
    vectors = []
    for start in range(0, size, BATCH):
        batch = sentences[start : start + BATCH]
        inputs = {"input_ids": batch, "attention_mask": np.ones_like(batch), "token_type_ids": np.zeros_like(batch)}
        vectors.append(session.run(None, inputs)[0].mean(axis=1))
        progress(STEP, start + len(batch), size)
    return unit(np.concatenate(vectors))


def _reduced(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Centre them, since all share one strong direction, and keep the main components, partly evened out."""
    centred = vectors - vectors[FIRST_WORD:].mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(centred[FIRST_WORD:], rowvar=False))
    return unit(centred @ (axes[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** (WHITENING / 2)))

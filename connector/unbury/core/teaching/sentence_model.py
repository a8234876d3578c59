"""Runs a sentence encoder in ONNX format, from Hugging Face or from a folder."""

import json
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.errors import EntryNotFoundError
from tokenizers import Tokenizer
from tqdm import tqdm

from unbury.core.arrays import Floats, Ints

_WEIGHTS = "onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx"
_TOKENS = 128  # of each text
_BATCH_TOKENS = 512  # larger batches leave the processor's cache, and are slower
_THREADS = 8


class SentenceModel:
    """A function from texts to rows. It averages the tokens' vectors, or takes the first's."""

    def __init__(self, name: str, revision: str | None = None, plain: bool = False) -> None:
        """A `plain` model is known to average, so its settings need not be fetched."""
        self._name, self._revision = name, revision
        self._hub_error: Exception | None = None
        if name.startswith((".", "~", os.sep)) and not Path(name).expanduser().is_dir():
            raise FileNotFoundError("there is no such folder")
        self._tokenizer = Tokenizer.from_file(self._required("tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # threads take whole batches, so results do not vary
        self._session = onnxruntime.InferenceSession(self._required(*_WEIGHTS), options)
        pooling = None if plain else self._file("1_Pooling/config.json")
        settings = json.loads(Path(pooling).read_bytes()) if pooling else {}
        self._takes_first = bool(settings.get("pooling_mode_cls_token"))
        self(["A model of another kind fails now, and not after the fit."])

    def __call__(self, texts: Sequence[str]) -> Floats:
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        order = np.argsort([-len(each) for each in tokens], kind="stable")
        batches = [*_batches([tokens[n] for n in order])]
        rows = []
        with (
            ThreadPoolExecutor(min(os.cpu_count() or 1, _THREADS)) as pool,
            tqdm(desc="Teaching", total=len(texts), unit=" texts", delay=2, disable=None) as bar,
        ):
            for batch in pool.map(self._embed, batches):
                rows.append(batch)
                bar.update(len(batch))
        return np.vstack(rows)[order.argsort()]

    def _embed(self, batch: list[list[int]]) -> Floats:
        lengths = np.array([len(each) for each in batch])
        mask: Ints = (np.arange(lengths.max()) < lengths[:, None]).astype(np.int64)
        ids = np.zeros_like(mask)
        ids[mask > 0] = np.concatenate(batch)
        known = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        inputs = {each.name: known[each.name] for each in self._session.get_inputs()}
        vectors: Floats = self._session.run(None, inputs)[0]
        if vectors.ndim == 2:  # the model pools by itself
            return vectors
        if self._takes_first:
            return vectors[:, 0]
        pooled: Floats = np.einsum("ijk,ij->ik", vectors, mask.astype(np.float32))
        return pooled

    def _required(self, *names: str) -> str:
        """The path of the first of these files that the model has."""
        if path := next(filter(None, map(self._file, names)), None):
            return path
        if self._hub_error:
            raise ConnectionError(f"asking Hugging Face for it gave: {self._hub_error}")
        raise FileNotFoundError(f"its {' or '.join(names)} is missing")

    def _file(self, name: str) -> str | None:
        if (folder := Path(self._name).expanduser()).is_dir():
            return str(folder / name) if (folder / name).is_file() else None
        download = partial(hf_hub_download, self._name, name, revision=self._revision)
        with suppress(EntryNotFoundError):
            return str(download(local_files_only=True))
        return str(download()) if self._is_on_hub(name) else None

    def _is_on_hub(self, name: str) -> bool:
        """Asks only once, whereas a download would keep trying a hub that is out of reach."""
        if self._hub_error:
            return False
        url = hf_hub_url(self._name, name, revision=self._revision)
        try:
            return bool(get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT))
        except EntryNotFoundError:
            return False
        except Exception as error:  # of whichever HTTP library this version of the client uses
            self._hub_error = error
            return False


def _batches(tokens: list[list[int]]) -> Iterator[list[list[int]]]:
    """The texts are sorted, the longest first, so that a batch needs little padding."""
    start = 0
    while start < len(tokens):
        size = max(_BATCH_TOKENS // max(len(tokens[start]), 1), 1)
        yield tokens[start : start + size]
        start += size

"""The CPU time of the usual way to cluster a collection: embed every document, then EVoC.

It is timed on a sample of the passages of `scale.py`, with the model that teaches unbury's spaces,
and scaled in proportion. That favours it, since EVoC grows a little faster. Install `evoc` first.
"""

import time
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
from evoc import EVoC
from scale import passages

from unbury.core.teaching.teachers import DEFAULT_MODEL, load

MILLION = 1_000_000

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, help="a folder with SET/corpus.jsonl.gz")
    parser.add_argument("--sample", type=int, default=20_000)
    options = parser.parse_args()
    texts = [f"{each['title']}. {each['text']}" for each in passages(options.sets, options.sample)]
    embed, times = load(DEFAULT_MODEL), MILLION / options.sample

    start = time.process_time()
    vectors = np.asarray(embed(texts), np.float32)
    embedding = time.process_time() - start
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    EVoC().fit(vectors[: len(vectors) // 4])  # which compiles it
    start = time.process_time()
    EVoC().fit(vectors)
    clustering = time.process_time() - start
    print(
        f"For a million: {times * embedding:,.0f} s to embed, {times * clustering:,.0f} s of EVoC"
    )

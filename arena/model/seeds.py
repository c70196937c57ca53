"""Random streams, derived from one seed and the names of what is played."""

from __future__ import annotations

import hashlib

import numpy as np


def derive(seed: int, *names: object) -> int:
    """A new seed that depends on `seed` and `names` alone. It fits a JSON number exactly."""
    text = "\0".join(map(str, (seed, *names)))
    return int.from_bytes(
        hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=6).digest()
    )


def stream(seed: int, *names: object) -> np.random.Generator:
    return np.random.default_rng(derive(seed, *names))

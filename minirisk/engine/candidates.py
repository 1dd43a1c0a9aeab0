"""The features that a node tries, when it does not try them all."""

import numpy as np

from minirisk.engine.arrays import Array, Ints
from minirisk.engine.columns import Codes
from minirisk.engine.sample import Entries


def shuffled_features(rng: np.random.Generator, features: Ints, n_nodes: int) -> Array:
    """A fresh random order of the features for each node, as (features, nodes).

    Sorting random numbers whose low bits name the feature is several times faster than shuffling.
    """
    low_bits = (1 << int(features.max()).bit_length()) - 1
    keys = rng.integers(2**32, size=(n_nodes, len(features)), dtype=np.uint32)
    keys &= 2**32 - 1 - low_bits
    keys |= features.astype(np.uint32)
    keys.sort(axis=1)
    keys &= low_bits
    return keys.T


def first_that_varies(codes: Codes, entries: Entries, features: Ints) -> Ints:
    """For each node i, the position in `features[:, i]` of the first that is not constant there.

    If they are all constant, it is 0.
    """
    n_nodes = features.shape[1]
    any_row = np.empty(n_nodes, dtype=np.int64)
    any_row[entries.nodes] = entries.rows
    own = codes.values.take(entries.rows, axis=1)
    other = codes.values.take(any_row.take(entries.nodes), axis=1)
    feature, entry = np.divmod((own != other).ravel().nonzero()[0], len(entries.rows))
    varies = np.zeros((len(codes.values), n_nodes), dtype=bool)
    varies[feature, entries.nodes.take(entry)] = True
    return varies[features, np.arange(n_nodes)].argmax(axis=0)

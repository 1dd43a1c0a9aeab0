"""The formulas of bagging: drawing a bag, and counting votes."""

import numpy as np

from minirisk.arrays import Floats, Ints, ratio


def bag_counts(draws: Ints, groups: Ints) -> Ints:
    """How many times each row is in a bag.

    `groups[i]` is the firm of row i, numbered from 0. `draws` lists the firms that were drawn with
    replacement, as many draws as there are firms. A row is in the bag once for each draw of its
    firm; a row with count 0 is *out of bag*. Without firms, each row is its own.
    """
    return np.bincount(draws, minlength=len(draws))[groups]


def weighted_vote(ballots: Floats, weights: Floats) -> Floats:
    """The support for each class (Qu & Ji, eq. 8; with all weights 1, eq. 7).

        support[class, row] = Σ_tree weights[tree] · ballots[class, tree, row]

    A hard ballot is 1 for the tree's class and 0 for the others. A soft one is the leaf's shares.
    """
    return np.einsum("ctr,t->cr", ballots, weights)


def vote_shares(support: Floats) -> Floats:
    """Turn support[class, row] into shares[row, class], so that each row's shares sum to 1.

    A row that no tree has voted on (it was never out of bag) gets NaN, without a warning: divide
    with `ratio`.
    """
    return ratio(support, support.sum(axis=0)).T

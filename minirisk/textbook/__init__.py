"""Each algorithm whole, in one plain file. Read them in this order.

    metrics          the confusion matrix, kappa, G-mean, the ROC curve and its area
    cart             one decision tree, and pruning
    forest           bags, out-of-bag kappa and the weighted vote
    logistic         logistic regression by Newton's method
    boosting         gradient boosting, as in XGBoost
    scaling          standard scores and ranks
    pca              principal component analysis
    smote            SMOTE, weighted SMOTE and PCA-SMOTE
    random_balance   random balance, plain and adaptive
    grey             grey relational analysis
    validation       honest cross-validation
    papers           both papers' methods, put together from the files above

The papers are Qu & Ji (2025), doi:10.71052/hkfb2025/vbnc9876, and Yang & Gao (2021),
doi:10.1155/2021/7066304. Three more files go beyond them.

    borderline       Borderline-SMOTE and ADASYN
    shapley          how much each column adds to one prediction
    softmax          the formulas for more than two classes

`X` is always a NumPy array of numbers, with one row for each firm and one column for each feature.
`y` is a NumPy array of integers: 0 for a safe firm, and 1 for a risky one. Row numbers and column
numbers are integers too. `rng` is a seed or a `np.random.Generator`, and every random draw comes
from it. Nothing here checks its input, changes its input, or takes missing values.

The folder needs only NumPy, so you can copy it anywhere and change it.
"""

from . import (
    boosting,
    borderline,
    cart,
    forest,
    grey,
    logistic,
    metrics,
    papers,
    pca,
    random_balance,
    scaling,
    shapley,
    smote,
    softmax,
    validation,
)

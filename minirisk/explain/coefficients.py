"""A logistic regression as the table that statistics programs print."""

from collections.abc import Sequence

import numpy as np

from minirisk.estimators.logistic import LogisticRegression
from minirisk.metrics.association import two_sided_p
from minirisk.output.text import Text, format_table, names_for

HEADER = ["", "coefficient", "standard error", "z", "p", "odds ratio", "95% low", "95% high"]


def coefficients_text(model: LogisticRegression, *, names: Sequence[str] | None = None) -> Text:
    """Each coefficient with its standard error, z and p; and its odds ratio with an interval."""
    if not isinstance(model, LogisticRegression):
        kind = type(model).__name__
        raise ValueError(f"a {kind} has no coefficients; of a Pipeline, pass pipeline[-1]")
    model._check_fitted()
    titles = [*names_for(model.n_features_in_, names, model), "(intercept)"]
    coefficients = np.column_stack([model.coef_, model.intercept_])
    errors = np.column_stack([model.standard_errors_, model.intercept_errors_])
    parts = []
    for label, beta, error in zip(model.classes_[-len(coefficients) :], coefficients, errors):
        z = beta / error
        with np.errstate(over="ignore"):
            odds = np.exp([beta, beta - 1.959964 * error, beta + 1.959964 * error])
        rows = zip(titles, beta, error, z, map(two_sided_p, z), *odds)
        parts.append(f"log-odds of class {label}\n{format_table(HEADER, rows)}")
    if model.C != np.inf:
        parts.append(
            f"The penalty (C = {model.C:g}) pulls the coefficients towards 0. "
            "For the usual table of a statistics program, fit with C=np.inf."
        )
    return Text("\n\n".join(parts))

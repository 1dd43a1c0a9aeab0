"""Hold `blend` against the default scikit-learn forest and XGBoost, on the same folds.

    python demos/benchmarks/accuracy.py --data FOLDER [--all-recipes]

`--all-recipes` also shows each recipe's mean predicted risk over the observed rate.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from credit_files import FILES, study_of

from minirisk import EarlyWarningModel, risk
from minirisk.estimators.parallel import process_pool
from minirisk.evaluation import cross_validate, stratified_folds, summarise
from minirisk.output.text import format_table

try:
    from sklearn.ensemble import RandomForestClassifier
    from xgboost import XGBClassifier
except ImportError:
    print('Skipped: this needs the peers, pip install ".[peers]"')
    sys.exit()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of credit files")
    parser.add_argument("--all-recipes", action="store_true")
    args = parser.parse_args()
    recipes = list(risk.RECIPES) if args.all_recipes else ["blend"]
    models = {name: EarlyWarningModel(name, random_state=0) for name in recipes}
    models |= {
        "sklearn": RandomForestClassifier(random_state=0),
        "xgboost": XGBClassifier(n_jobs=1),
    }
    shown = [(metric, m) for metric in ("auc", "brier") for m in ("blend", "sklearn", "xgboost")]
    figures, calibration = {}, {}
    with process_pool(None) as executor:
        for name in FILES:
            if not (study := study_of(name, args.data)):
                continue
            X, y, groups = study.X, study.y, study.groups
            folds = stratified_folds(
                y, groups=groups, repeats=3 if len(y) < 4000 else 1, random_state=0
            )
            predictions = cross_validate(models, X, y, folds, groups=groups, executor=executor)
            found = {m: s.metrics for m, s in summarise(predictions, y, n_resamples=1).items()}
            figures[name] = [found[m][metric].value for metric, m in shown]
            calibration[name] = [found[m]["mean_probability"].value / y.mean() for m in recipes]
            print("finished", name, file=sys.stderr)
    figures["mean"] = np.mean(list(figures.values()), axis=0)
    rows = [[name, *(f"{x:.4f}" for x in row)] for name, row in figures.items()]
    print(format_table(["data", *(f"{metric} {m}" for metric, m in shown)], rows))
    rows = [[m, *(f"{x:.3f}" for x in row)] for m, *row in zip(recipes, *calibration.values())]
    print("\n" + format_table(["mean risk / observed", *calibration], rows))


if __name__ == "__main__":
    main()

"""Metrics from a confusion matrix, from labels, and from scores. An undefined one is NaN."""

from minirisk.metrics.association import mann_whitney_p, population_stability
from minirisk.metrics.confusion import (
    accuracy,
    chance_agreement,
    f_measure,
    g_mean,
    kappa,
    precision,
    recall,
    specificity,
)
from minirisk.metrics.labels import (
    accuracy_score,
    cohen_kappa_score,
    confusion_matrix,
    f1_score,
    fbeta_score,
    g_mean_score,
    imbalance_rate,
    precision_score,
    recall_score,
    specificity_score,
)
from minirisk.metrics.scores import (
    auc,
    average_precision_score,
    brier_score_loss,
    ks_score,
    precision_recall_curve,
    roc_auc_score,
    roc_curve,
)

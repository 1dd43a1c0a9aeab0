"""Honest estimates: folds, cross-validation with intervals, and calibration."""

from minirisk.evaluation.cross_validation import Predictions, cross_validate
from minirisk.evaluation.splits import Fold, labels_ahead, stratified_folds, time_folds
from minirisk.evaluation.summary import Estimate, Summaries, Summary, summarise

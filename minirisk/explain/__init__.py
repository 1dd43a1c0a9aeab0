"""The working of each algorithm, as text to check with a pencil and as plots.

A `..._text` function returns a string. A `plot_...` function takes `ax=None` and returns the Axes.
They only format what the algorithms keep, or call their formula functions.
"""

from minirisk.explain.boosting import plot_learning_curves, plot_taylor, rounds_text
from minirisk.explain.forest import bag_text, forest_text, plot_oob_errors, vote_text
from minirisk.explain.grey import grey_text
from minirisk.explain.metrics import kappa_text, plot_ranking, plot_roc, summary_text
from minirisk.explain.pca import pca_text, plot_principal_axes, plot_projection, plot_scree
from minirisk.explain.sampling import new_rows_text, plot_resampling, seed_weights_text
from minirisk.explain.splits import splits_text
from minirisk.explain.style import COLOURS, class_style, finish, save_figure
from minirisk.explain.tree_plots import plot_pruning_path, plot_regions, plot_tree
from minirisk.explain.trees import path_text, pruning_text, tree_text
from minirisk.output.text import format_table

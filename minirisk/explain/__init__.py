"""The working of each algorithm, as text to check with a pencil and as plots.

A `..._text` function returns a string, which a notebook shows as it would be printed. A `plot_...`
function takes `ax=None` and returns the Axes. They only format what the algorithms keep, or call
their formula functions.
"""

from minirisk.explain.boosting import plot_learning_curves, plot_round, plot_taylor, rounds_text
from minirisk.explain.charts import plot_curves, plot_ranking, plot_rows, plot_table
from minirisk.explain.coefficients import coefficients_text
from minirisk.explain.contributions import contributions
from minirisk.explain.forest import (
    bag_text,
    forest_text,
    plot_bag,
    plot_oob_errors,
    plot_vote_weights,
    plot_votes,
    vote_text,
)
from minirisk.explain.grey import grey_text, plot_grey_coefficients, plot_grey_differences
from minirisk.explain.metrics import kappa_text, plot_roc, plot_scores, summary_text
from minirisk.explain.pca import (
    pca_text,
    plot_direction,
    plot_principal_axes,
    plot_projection,
    plot_scree,
)
from minirisk.explain.regions import plot_regions, plot_risk
from minirisk.explain.sampling import (
    new_rows_text,
    plot_new_row,
    plot_resampling,
    seed_weights_text,
)
from minirisk.explain.split_plots import plot_gains, plot_split
from minirisk.explain.splits import splits_text
from minirisk.explain.style import COLOURS, class_style, finish, save_figure, share_legend
from minirisk.explain.tree_plots import plot_pruning_path, plot_tree
from minirisk.explain.trees import path_text, pruning_text, tree_text
from minirisk.output.text import format_table

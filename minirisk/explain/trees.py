"""A fitted tree as text. It may stand alone, or be one of a forest's or a booster's."""

from numpy.typing import ArrayLike

from minirisk.engine.pruning import PruningPath
from minirisk.explain.shown_tree import ShownTree, TreeModel, show_tree, with_row
from minirisk.explain.style import Names
from minirisk.output.text import Text, format_table


def tree_text(
    model: TreeModel, tree: int = 0, *, names: Names = None, max_depth: int | None = None
) -> Text:
    """Every node: the branch that leads to it, its sums, its split's gain and its prediction."""
    return Text(node_table(show_tree(model, tree, names), max_depth))


def node_table(tree: ShownTree, max_depth: int | None = None) -> str:
    branches = tree.branch_texts()
    rows = []
    for node, depth in tree.walk(max_depth):
        branch = "| " * max(depth - 1, 0) + branches[node]
        gain = None if tree.is_leaf(node) else tree.nodes.gain[node]
        if depth == max_depth and not tree.is_leaf(node):
            branch += " ..."
        rows.append([node, branch, *tree.sums_of(node), gain, tree.output(node)])
    return format_table(["node", "branch", *tree.sum_titles(), "gain", tree.output_title()], rows)


def path_text(model: TreeModel, row: ArrayLike, tree: int = 0, *, names: Names = None) -> Text:
    """The questions that one row is asked on its way from the root to a leaf."""
    fitted, x = with_row(model, row)
    shown = show_tree(fitted, tree, names)
    branches = shown.branch_texts()
    rows = []
    value = None  # the row's answer to the question that led to this node
    for node in shown.nodes.router.path(x):
        rows.append([node, branches[node], value, *shown.sums_of(node), shown.output(node)])
        value = x[shown.nodes.feature[node]]
    header = ["node", "branch", "row has", *shown.sum_titles(), shown.output_title()]
    return Text(format_table(header, rows))


def pruning_text(path: PruningPath) -> Text:
    """What `cost_complexity_pruning_path` returned: the subtree that is best from each α on."""
    rows = zip(path.ccp_alphas, path.n_leaves, path.impurities)
    return Text(format_table(["from alpha", "leaves", "cost R"], rows))

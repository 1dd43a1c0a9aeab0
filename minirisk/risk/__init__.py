"""The application: from a user's table to a comparison, a report, a model and scores."""

from minirisk.risk.describe import describe_results, describe_study
from minirisk.risk.early_warning import EarlyWarningModel
from minirisk.risk.outputs import write_outputs
from minirisk.risk.recipes import RECIPES, make_recipe
from minirisk.risk.scoring import as_csv, score
from minirisk.risk.study import Study, prepare
from minirisk.risk.training import Results, train
from minirisk.tables.table import Table, read_table

"""The application: from a user's table to a comparison, a report, a model and scores."""

from minirisk.output.files import as_csv
from minirisk.risk.describe import describe_results, describe_study
from minirisk.risk.early_warning import EarlyWarningModel
from minirisk.risk.outputs import write_outputs
from minirisk.risk.recipes import RECIPES, make_recipe
from minirisk.risk.results import Results
from minirisk.risk.scoring import Scores, score
from minirisk.risk.study import Study, prepare
from minirisk.risk.training import train
from minirisk.tables.reading import read_table
from minirisk.tables.table import Table

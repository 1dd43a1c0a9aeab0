"""The application: from a user's table to a model, a report and scores."""

from minirisk.risk.early_warning import EarlyWarningModel
from minirisk.risk.recipes import RECIPES, make_recipe

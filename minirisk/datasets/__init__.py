"""Five public data sets (see CREDITS.md in this folder) and a simulated company panel."""

from minirisk.datasets.bundled import (
    Dataset,
    load_german_credit,
    load_glass,
    load_segment,
    load_vehicle0,
    load_wine,
)
from minirisk.datasets.panel import make_company_panel

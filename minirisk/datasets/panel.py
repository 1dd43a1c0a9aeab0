"""A simulated stand-in for Qu & Ji's private panel of listed companies."""

import numpy as np

from minirisk.checks import Seed, check_count, check_number, check_seed
from minirisk.datasets.bundled import Dataset

# The seven groups are the paper's; the ratios in them, and all the figures, are our invention.
# Each ratio has a typical value, a spread, and its response to the firm's health.
RATIOS = {
    "per share": {
        "earnings_per_share": (0.4, 0.3, 0.8),
        "net_assets_per_share": (4.5, 1.5, 0.9),
        "revenue_per_share": (5.0, 1.5, 0.3),
        "retained_earnings_per_share": (1.4, 0.9, 0.7),
    },
    "operating capacity": {
        "receivables_turnover": (6.0, 1.5, 0.2),
        "inventory_turnover": (8.0, 2.0, 0.0),
        "current_asset_turnover": (1.1, 0.3, 0.2),
        "total_asset_turnover": (0.6, 0.15, 0.3),
    },
    "profitability": {
        "net_profit_margin": (0.08, 0.08, 1.0),
        "gross_margin": (0.32, 0.1, 0.3),
        "return_on_assets": (0.04, 0.04, 0.8),
        "return_on_equity": (0.07, 0.07, 0.7),
    },
    "solvency": {
        "current_ratio": (2.0, 0.5, 0.4),
        "quick_ratio": (1.5, 0.4, 0.4),
        "cash_ratio": (0.7, 0.2, 0.3),
        "interest_cover": (7.0, 5.0, 0.5),
    },
    "cash flow": {
        "operating_cash_to_revenue": (0.08, 0.1, 0.4),
        "operating_cash_to_debt": (0.15, 0.15, 0.4),
        "operating_cash_to_profit": (1.0, 0.8, 0.0),
        "cash_recovery_rate": (0.05, 0.05, 0.2),
    },
    "capital structure": {
        "debt_to_assets": (0.42, 0.1, -0.5),
        "equity_multiplier": (1.9, 0.3, -0.4),
        "fixed_asset_share": (0.2, 0.05, 0.0),
    },
    "growth": {
        "revenue_growth": (0.12, 0.2, 0.4),
        "net_profit_growth": (0.08, 0.5, 0.5),
        "net_asset_growth": (0.08, 0.12, 0.9),
        "total_asset_growth": (0.1, 0.15, 0.4),
    },
}


def make_company_panel(
    n_firms: int = 63,
    n_distressed: int = 3,
    n_quarters: int = 12,
    *,
    signal: float = 1.0,
    random_state: Seed = None,
) -> Dataset:
    """Simulate 27 ratios for each firm and quarter. Every row of a distressed firm has target 1.

    A ratio is the sum of the firm's hidden health, a lasting trait of the firm, a shock shared by
    its group of ratios, and heavy-tailed noise. Distress lowers health, more as time passes. With
    `signal=0` it does not: the flagged firms are then a random few, and nothing can be learnt.
    """
    rng = check_seed(random_state)
    if check_count("n_distressed", n_distressed) >= check_count("n_firms", n_firms):
        raise ValueError("n_distressed must be less than n_firms")
    firm, quarter = np.divmod(
        np.arange(n_firms * check_count("n_quarters", n_quarters)), n_quarters
    )
    distressed = (rng.permutation(n_firms) < n_distressed)[firm]
    decline = check_number("signal", signal) * (1.5 + quarter / n_quarters)
    health = (
        0.8 * rng.normal(size=n_firms)[firm]
        + 0.4 * rng.normal(size=len(firm))
        - decline * distressed
    )
    columns = {}
    for group in RATIOS.values():
        shock = 0.4 * rng.normal(size=len(firm))
        for name, (typical, spread, response) in group.items():
            trait, noise = 0.7 * rng.normal(size=n_firms)[firm], 0.4 * rng.standard_t(3, len(firm))
            columns[name] = typical + spread * (response * health + trait + shock + noise)
    data = np.column_stack(list(columns.values()))
    return Dataset(data, distressed.astype(int), list(columns), firm, quarter)

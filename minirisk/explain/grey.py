"""The tables of a grey relational analysis, in the order in which they are worked out."""

from typing import Any

from minirisk.output.text import format_cell, format_head, format_table, names_for
from minirisk.textbook.grey import GreyAnalysis


def grey_text(
    analysis: GreyAnalysis, *, names: Any = None, firms: Any = None, max_rows: int | None = 20
) -> str:
    """What `grey_relational_analysis` returned. `names` are of the columns, `firms` of the rows."""
    z, differences = analysis.normalised, analysis.differences
    names, firms = names_for(z.shape[1], names), names_for(len(z), firms, prefix="")
    least, most = format_cell(differences.min()), format_cell(differences.max())
    normalised = zip(firms, *z.T, analysis.reference)
    coefficients = zip(firms, *analysis.coefficients.T, analysis.firm_grades)
    tables = {
        "normalised": format_head(["firm", *names, "reference"], normalised, max_rows),
        f"differences from the reference (min {least}, max {most})": format_head(
            ["firm", *names], zip(firms, *differences.T), max_rows
        ),
        "coefficients": format_head(["firm", *names, "firm's grade"], coefficients, max_rows),
        "indicators": format_table(["indicator", "grade"], zip(names, analysis.indicator_grades)),
    }
    return "\n\n".join(f"{title}\n{table}" for title, table in tables.items())

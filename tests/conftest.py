import numpy as np
import pytest

from minirisk import risk


@pytest.fixture
def table_of(tmp_path):
    """Write named columns as a CSV file, and read it back."""

    def table_of(delimiter=",", decimal=None, **columns):
        cells = [np.asarray(values, dtype=str) for values in columns.values()]
        lines = [delimiter.join(f'"{cell}"' for cell in row) for row in [columns, *zip(*cells)]]
        (tmp_path / "t.csv").write_text("\n".join(lines), encoding="utf-8")
        return risk.read_table(tmp_path / "t.csv", list(columns), decimal=decimal)

    return table_of

"""PCA-SMOTE (Qu & Ji): find neighbours among the principal components' scores."""

from dataclasses import dataclass

from minirisk.arrays import Floats
from minirisk.pca import PCA
from minirisk.sampling.smote import SMOTE
from minirisk.sampling.space import Projection


@dataclass(eq=False, repr=False, kw_only=True)
class PCASMOTE(SMOTE):
    """`n_components` is as in `PCA`, which is fitted on all the rows.

    New rows are in the original units. PCA is linear, so a row that lies between its parents has
    scores that lie equally far between theirs: it is the SMOTE of the scores, mapped back, with
    what the dropped components held interpolated too.
    """

    n_components: int | float | None = 0.95

    def _numeric_space(self, numbers: Floats) -> Projection:
        scale = super()._numeric_space(numbers)
        pca = self.pca_ = PCA(self.n_components).fit(scale(numbers))
        return lambda rows: pca.transform(scale(rows))

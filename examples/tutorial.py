"""Load, sketch, cluster, project and plot. It writes cells.h5ad and tutorial.png in the current folder.

Run it with `python tutorial.py`, or cell by cell in an editor that knows `# %%`. It needs skim-sketch[scanpy].
"""

# %% Simulate 20,000 cells of six types. The rarest has 40 cells, so a uniform 2.5% would hold one of them.
import anndata
import numpy as np
import scanpy as sc
import scipy.sparse
import skim
from matplotlib import pyplot

rng = np.random.default_rng(0)
sizes = {"T": 10_000, "B": 5_000, "monocyte": 3_500, "NK": 1_300, "dendritic": 160, "progenitor": 40}
kinds = np.repeat(np.arange(len(sizes)), list(sizes.values()))
rates = rng.lognormal(-1.5, 1, 500) * np.where(rng.random((len(sizes), 500)) < 0.1, 6, 1)
counts = scipy.sparse.csr_matrix(rng.poisson(rates[kinds]), dtype=np.float32)
anndata.AnnData(counts, obs={"type": np.array(list(sizes))[kinds]}).write_h5ad("cells.h5ad")

# %% Load. With backed="r" the counts stay on disk, and skim streams them to find principal components.
adata = sc.read_h5ad("cells.h5ad", backed="r")
skim.pp.pca(adata, components=20)

# %% Sketch. The picks are marked in adata.obs["sketch"], and subset=True also returns them as an AnnData in memory.
sketch = skim.pp.sketch(adata, fraction=0.025, subset=True)
assert sketch is not None
print(skim.tl.evaluate(adata, labels="type").types)

# %% Cluster and map the sketch. It comes with the graphs of all cells, contracted to the picks.
sc.tl.leiden(sketch, obsp="sketch_graph", flavor="igraph", n_iterations=2, resolution=0.5)
sc.tl.umap(sketch)

# %% Project the clusters and the map onto all cells.
skim.tl.project(adata, sketch, labels="leiden", umap=True)
print(adata.obs.groupby(["type", "leiden"], observed=True).size().unstack(fill_value=0))

# %% Plot.
figure, axes = pyplot.subplots(1, 3, figsize=(16, 4.5), layout="constrained")
skim.pl.sketch(adata, basis="pca", color="type", ax=axes[0])
skim.pl.composition(adata, "type", ax=axes[1])
sc.pl.umap(adata, color="leiden", ax=axes[2], show=False)
figure.savefig("tutorial.png", dpi=100)

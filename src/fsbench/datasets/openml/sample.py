"""The filter study's systematic sample of OpenML (Njoku et al. 2022)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache as memoised
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from fsbench.datasets.dataset import Dataset, Unavailable, load_each
from fsbench.datasets.files.formats import read_table
from fsbench.datasets.files.layout import Reading
from fsbench.datasets.openml.downloads import Downloads, Seconds, Server, dataset_name
from fsbench.datasets.openml.factors import FACTORS, Factor
from fsbench.datasets.openml.manifest import Manifest
from fsbench.datasets.openml.selection import DatasetCache, select
from fsbench.datasets.options import NUMBER, ONE_OR_MORE, Count, Location, Positive, validated
from fsbench.digest import digest
from fsbench.errors import InputError

DEFAULT_DESIGN = {
    "per_combination": 2,
    "factors": list(FACTORS),
    "bins": 2,
    "max_features": 1000,
    "max_rows": 10_000,
    "gaps": False,
    "categories": False,
}


@dataclass(frozen=True)
class Sample:
    """A drawn sample, whose datasets can be loaded.

    Attributes
    ----------
    manifest : Manifest
    file : pathlib.Path
        Where the manifest is.
    notes : tuple of str
    loaded : DatasetCache or None
        None if nothing is to be downloaded.
    """

    manifest: Manifest
    file: Path
    notes: tuple[str, ...]
    loaded: DatasetCache | None

    def load(self) -> list[Dataset | Unavailable]:
        """Load the members."""
        if self.loaded is None:
            raise InputError(
                f"With dataset.download=false there is only the manifest, {self.file}. Set it to true."
            )
        members = {dataset_name(member.name, member.id): member.id for member in self.manifest.datasets}
        return load_each(members, self.loaded.take)


def load_openml_sample(*, seed: int = 0, **options: Any) -> list[Dataset | Unavailable]:
    """Load a representative sample of OpenML's classification datasets.

    Parameters
    ----------
    seed : int
    **options
        Those of ``draw_sample``.

    Returns
    -------
    list of Dataset or Unavailable
        The first dataset carries the notes on the sample as a whole.
    """
    sample = draw_sample(seed=seed, **options)
    datasets = sample.load()
    position, first = next((n, each) for n, each in enumerate(datasets) if isinstance(each, Dataset))
    datasets[position] = replace(first, notes=sample.notes + first.notes)
    return datasets


@validated
def draw_sample(
    *,
    catalogue: Location | None = None,
    manifest: Location | None = None,
    per_combination: Positive = 2,
    factors: Annotated[list[Factor] | tuple[Factor, ...], Field(min_length=1), ONE_OR_MORE] = FACTORS,
    bins: Annotated[int, Field(ge=2, le=9), NUMBER] = 2,
    max_features: Positive = 1000,
    max_rows: Positive = 10_000,
    gaps: bool = False,
    categories: bool = False,
    download: bool = True,
    server: Server | None = None,
    cache: Location | None = None,
    timeout: Seconds = 15,
    seed: Count = 0,
) -> Sample:
    """Draw a sample and write its manifest, or repeat the sample of a manifest that exists.

    Parameters
    ----------
    catalogue : path, optional
        A saved ``openml.datasets.list_datasets()``. By default the live one.
    manifest : path, optional
        Repeated if it exists, else written.
    per_combination : int
        Datasets for each combination of the factors' bins.
    factors : list of {"classes", "features", "instances", "balance"}
    bins : int
        For each factor but classes, which are binary or multiclass.
    max_features, max_rows : int
    gaps, categories : bool
        Whether to admit datasets with missing values, and with categorical features.
    download : bool
        If false, the draw trusts the catalogue.
    server, cache, timeout
        As for ``load_openml``.
    seed : int

    Returns
    -------
    Sample
    """
    chosen = [factor for factor in FACTORS if factor in factors]
    values = (per_combination, chosen, bins, max_features, max_rows, gaps, categories)
    design = dict(zip(DEFAULT_DESIGN, values, strict=True))
    downloads = memoised(lambda: Downloads(server, cache, timeout))  # a saved catalogue alone needs no client
    loaded = DatasetCache(downloads()) if download else None
    listing = read_table(catalogue, Reading()).frame if catalogue else None
    origin = downloads().connection.url if listing is None else f"saved, {digest(listing.to_csv())}"
    file = manifest or Path(f"openml-sample-{seed}-{digest(design, origin)[:8]}.yaml").resolve()

    earlier = Manifest.read(file) if file.exists() else None
    if earlier:
        _refuse_other_design(earlier, design, file)
    # A draw of which nothing could be downloaded is only a preview, unless the user has named its manifest.
    if earlier and (manifest or earlier.checked or not download):
        return Sample(earlier, file, (f"Repeating the sample in {file}.", *earlier.summary()), loaded)

    listing, notes = downloads().catalogue() if listing is None else (listing, ())
    drawn = select(listing, design, seed, origin, loaded)
    drawn.write(file)
    return Sample(drawn, file, (*notes, *drawn.summary(), f"dataset.manifest={file} repeats it."), loaded)


def _refuse_other_design(earlier: Manifest, design: Mapping[str, Any], file: Path) -> None:
    for option, value in design.items():
        if value not in (DEFAULT_DESIGN[option], earlier.design.get(option)):
            raise InputError(
                f"{file} holds a sample drawn with {option}={earlier.design.get(option)}, not {value}. "
                "Leave the option out to repeat that sample, or name a new file in dataset.manifest."
            )

"""One OpenML dataset, and the filter study's 32."""

from fsbench.datasets.dataset import Dataset, Unavailable, load_each
from fsbench.datasets.openml.store import Seconds, Server, Store, dataset_name
from fsbench.datasets.options import Location, Name, Names, Positive, validated

# The datasets of Njoku et al. (2022). With their names, one that cannot be had is still recognised.
PAPER_DATASETS = {
    275: "meta_all.arff",
    277: "meta_ensembles.arff",
    375: "JapaneseVowels",
    377: "synthetic_control",
    793: "fri_c3_250_10",
    819: "delta_elevators",
    834: "fri_c4_250_100",
    841: "stock",
    931: "disclosure_z",
    995: "mfeat-zernike",
    1004: "synthetic_control",
    1015: "confidence",
    1021: "page-blocks",
    1061: "ar4",
    1464: "blood-transfusion-service-center",
    1468: "cnae-9",
    1512: "heart-long-beach",
    1518: "robot-failures-lp3",
    1526: "wall-robot-navigation",
    1540: "volcanoes-d3",
    1560: "cardiotocography",
    1565: "heart-h",
    4340: "Engine1",
    40496: "LED-display-domain-7digit",
    40498: "wine-quality-white",
    40499: "texture",
    40666: "clean2",
    40983: "wilt",
    41145: "philippine",
    41158: "gina",
    41966: "isolet",
    41972: "Indian_pines",
}


@validated
def load_openml(
    id: Positive,
    target: Name | None = None,
    *,
    drop: Names = (),
    groups: Name | None = None,
    categories: Names = (),
    deactivated: bool = False,
    server: Server | None = None,
    cache: Location | None = None,
    timeout: Seconds = 15,
) -> Dataset:
    """Load a dataset by its OpenML id, without the columns that OpenML marks as ignored or as row ids."""
    return Store(server, cache, timeout).dataset(
        id, target, deactivated, drop=drop, groups=groups, categories=categories
    )


@validated
def load_openml_paper(
    *, server: Server | None = None, cache: Location | None = None, timeout: Seconds = 15
) -> list[Dataset | Unavailable]:
    """Load the 32 datasets of the filter study."""
    members = {dataset_name(name, id): id for id, name in PAPER_DATASETS.items()}
    return load_each(members, Store(server, cache, timeout).dataset)

"""One OpenML dataset, a suite, and ready lists."""

from fsbench.datasets.cleaning.roles import Roles
from fsbench.datasets.dataset import Dataset, Unavailable, load_each
from fsbench.datasets.openml.downloads import Downloads, Seconds, Server, dataset_name
from fsbench.datasets.options import Location, Name, Names, Positive, TaskOption, validated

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
# From OpenML's catalogue: more features than rows, and one dataset from each study or series.
WIDE_DATASETS = {
    387: "tr11.wc",
    391: "re0.wc",
    392: "oh0.wc",
    1077: "rsctc2010_1",
    1084: "BurkittLymphoma",
    1104: "leukemia",
    1106: "GCM",
    1107: "tumors_C",
    1162: "AP_Ovary_Uterus",
    1458: "arcene",
    1514: "micro-mass",
    41083: "Olivetti_Faces",
}
# Likewise: a quantity to predict from at least 20 features.
REGRESSION_DATASETS = {
    201: "pol",
    206: "triazines",
    296: "Ailerons",
    405: "mtp",
    416: "yprop_4_1",
    505: "tecator",
    558: "bank32nh",
    42563: "house_prices_nominal",
    42570: "Mercedes_Benz_Greener_Manufacturing",
    42730: "us_crime",
    44964: "superconductivity",
    44965: "geographical_origin_of_music",
    44967: "student_performance_por",
    44978: "cpu_activity",
    44981: "pumadyn32nh",
}
READY_LISTS = {"wide": WIDE_DATASETS, "regression": REGRESSION_DATASETS}
SUITE_IDS = {"cc18": "99", "ctr23": "353"}


@validated
def load_openml(
    id: Positive,
    target: Name | None = None,
    *,
    task: TaskOption = "auto",
    drop: Names = (),
    groups: Name | None = None,
    time: Name | None = None,
    categories: Names = (),
    numbers: Names = (),
    missing: Names = (),
    deactivated: bool = False,
    server: Server | None = None,
    cache: Location | None = None,
    timeout: Seconds = 15,
) -> Dataset:
    """Load a dataset from OpenML, without the columns that it marks as ignored or as row ids.

    Parameters
    ----------
    id : int
    target : str, optional
        By default OpenML's.
    task, drop, groups, time, categories, numbers, missing
        As for ``load_file``.
    deactivated : bool
        Whether to load it even if OpenML has deactivated it.
    server : str, optional
        By default the openml client's.
    cache : path, optional
        By default a folder in the openml client's cache.
    timeout : float
        Seconds of silence before giving up.

    Returns
    -------
    Dataset
    """
    roles = Roles(target, task, drop, groups, time, categories, numbers, missing)
    return Downloads(server, cache, timeout).dataset(id, roles, deactivated)


@validated
def load_openml_suite(
    suite: Name, *, server: Server | None = None, cache: Location | None = None, timeout: Seconds = 15
) -> list[Dataset | Unavailable]:
    """Load the datasets of a suite, each with its default target. A numeric target is a regression.

    Parameters
    ----------
    suite : str or int
        A benchmark suite's id or alias, "CC18" or "CTR23", or the ready list "wide" or "regression".
    server, cache, timeout
        As for ``load_openml``.

    Returns
    -------
    list of Dataset or Unavailable
    """
    downloads, short = Downloads(server, cache, timeout), suite.lower().removeprefix("openml-")
    names = READY_LISTS.get(short) or dict.fromkeys(downloads.suite(SUITE_IDS.get(short, suite)), "openml")
    members = {dataset_name(name, id): id for id, name in names.items()}
    return load_each(members, lambda id: downloads.dataset(id, by_type=True))


@validated
def load_openml_paper(
    *, server: Server | None = None, cache: Location | None = None, timeout: Seconds = 15
) -> list[Dataset | Unavailable]:
    """Load the 32 datasets of the filter study (Njoku et al. 2022).

    Parameters
    ----------
    server, cache, timeout
        As for ``load_openml``.

    Returns
    -------
    list of Dataset or Unavailable
    """
    members = {dataset_name(name, id): id for id, name in PAPER_DATASETS.items()}
    return load_each(members, Downloads(server, cache, timeout).dataset)

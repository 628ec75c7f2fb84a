import gzip

import numpy as np
import pandas as pd
import pytest

from fsbench.datasets import Dataset, load_file, load_padded_file
from fsbench.datasets.files import formats
from fsbench.errors import InputError

rng = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "größe": rng.normal(5, 2, 30).round(2),
        "price": rng.uniform(500, 9000, 30).round(2),
        "city": rng.choice(["Zürich", "Lyon, FR", "'t Zand #1"], 30),
        "label": rng.choice(["café", "tea’s"], 30),
    }
)
CLEAN = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
BODY = "".join(ROWS)


@pytest.fixture
def load(tmp_path):
    def write_and_load(content, suffix=".csv", **options):
        file = tmp_path / f"table [1]{suffix}"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_file(file, **options)

    return write_and_load


def assert_is_the_table(dataset):
    assert dataset.X.to_numpy().tolist() == TABLE.iloc[:, :-1].to_numpy().tolist()
    assert dataset.X.dtypes.astype(str).tolist() == ["float64", "float64", "category"]
    assert dataset.y.tolist() == TABLE["label"].tolist()


RESAVED = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "thousands": TABLE.assign(price=TABLE["price"].map("{:,}".format)).to_csv(index=False),
    "title": "Survey, 2024\n\n" + CLEAN,
    "two-row header": "sizes,,place,\n" + CLEAN,
    "units": HEADER + "cm,EUR,,\n" + BODY,
    "empty rows": HEADER + ROWS[0] + "\n,,,\n   \n" + "".join(ROWS[1:]) + ",,,\n",
    "padded": "".join(
        " , ".join(f'"{cell} "' if "," in str(cell) else str(cell) for cell in row).replace('" ,', '",')
        + "\n"
        for row in [TABLE.columns, *TABLE.to_numpy()]
    ),
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "totals": CLEAN + "150,9000,Total,\n",
    "footnote": CLEAN + "150,9000,Total,\n\nSource: a survey\n",
    "no header": BODY,
    "pandas index": TABLE.sample(frac=1, random_state=0).sort_index().to_csv(),
    "r row names": TABLE.to_csv(index_label=False),
}


@pytest.mark.parametrize("form", RESAVED)
def test_resaved_tables_give_the_clean_result(load, form):
    assert_is_the_table(load(RESAVED[form]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_need_the_option_that_the_message_names(load, encoding):
    with pytest.raises(InputError, match=r"dataset\.encoding"):
        load(CLEAN.encode(encoding))
    assert_is_the_table(load(CLEAN.encode(encoding), encoding=encoding))


def test_other_formats(load, tmp_path):
    assert_is_the_table(load(gzip.compress(CLEAN.encode()), ".csv.gz"))
    indexed = load(TABLE.set_axis(pd.Index(range(90, 0, -3), name="probe")).to_parquet(), ".parquet")
    assert_is_the_table(indexed)
    assert "'probe'" in indexed.notes[0]
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"notes": ["read me"]}).to_excel(book, sheet_name="notes")
        TABLE.to_excel(book, sheet_name="2024", index=False, startrow=2, startcol=1)
    assert_is_the_table(load_file(tmp_path / "book.xlsx"))
    assert_is_the_table(load_file(tmp_path / "book.xlsx", sheet=2024))
    with pytest.raises(InputError, match="'notes', '2024'"):
        load_file(tmp_path / "book.xlsx", sheet="data")


def test_arff_with_ranges_dates_and_tabs(load):
    text = (
        "% a comment\r\n@RELATION r\r\n@ATTRIBUTE\t'real age'\tINTEGER [0,9]\r\n"
        "@attribute day date 'yyyy-MM-dd'\r\n@attribute 'a date b' {1, 2}\r\n"
        "@attribute y {'a b', c, unused}\r\n@DATA\r\n"
    ) + "1.5,1970-01-02,1,'a b'\r\n?,1970-01-03,2,c\r\n" * 2
    dataset = load(text, ".arff")
    assert dataset.X.iloc[0].to_dict() == {"real age": 1.5, "day": 1, "a date b": "1"}
    assert dataset.y.tolist() == ["a b", "c"] * 2


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1.5,2,0\n2.5,3,1\n" * 5, ["0", "1"], 10),
        ("low,red,yes\nhigh,blue,no\n" * 5, ["0", "1"], 10),
        ("size,colour,y\n" + "low,red,y\nhigh,blue,n\n" * 5, ["size", "colour"], 10),
        ("0,1,2\n" + "1.5,2,0\n2.5,3,1\n" * 5, ["0", "1"], 10),
        (
            "400,402,404,406,408,kind\n" + "1,2,3,4,5,a\n2,3,4,5,6,b\n" * 5,
            ["400", "402", "404", "406", "408"],
            10,
        ),
        ("1,5;2,5;a\n3,5;4,5;b\n" * 5, ["0", "1"], 10),
        ("a, cm;b, kg;y\n" + "1,5;2,5;a\n3,5;4,5;b\n" * 5, ["a, cm", "b, kg"], 10),
        ("a;b;c;y\n" + "1,5;2,5;3,5;0\n3,5;4,5;1,5;1\n" * 5, ["a", "b", "c"], 10),
        ("a\tb\ty\n" + "1\tx, y, z, w\t0\n2\tu, v\t1\n" * 5, ["a", "b"], 10),
        ("a,a, b,y\n" + "1,2,3,0\n2,3,4,1\n" * 5, ["a", "a.1", " b"], 10),
        ("self,b,y\n" + 'p,"x\ny",0\nq,z,1\n' * 5, ["self", "b"], 10),
        ("?,?,a\n" + "1,2,a\n2,3,b\n" * 5, ["0", "1"], 11),
    ],
)
def test_the_first_row(load, text, names, rows):
    dataset = load(text)
    assert (list(dataset.X), len(dataset.y)) == (names, rows)


def test_a_doubtful_first_row_needs_the_option(load):
    text = "7,2,rare\n" + "1,2,a\n2,3,b\n" * 5
    with pytest.raises(InputError, match=r"dataset\.header"):
        load(text)
    assert (len(load(text, header=False).y), len(load(text, header=True).y)) == (11, 10)


def test_text_far_down_a_numeric_column(load):
    text = "a,y\n" + "1.5,0\n2.5,1\n" * 300
    assert load(text + " ? ,1\n").X["a"].isna().sum() == 1
    with pytest.raises(InputError, match="'unknown' in data row 601"):
        load(text + "unknown,1\n")
    assert load(text + "unknown,1\n-999,0\n", missing=["unknown", -999]).X["a"].isna().sum() == 2


def test_a_class_of_one_row_is_pointed_out(load):
    assert "'cafe' in data row 31" in load(CLEAN + "1,2,Zürich,cafe\n").notes[0]


def test_sample_numbers_that_are_kept_are_named(load):
    text = "specimen,x,y\n" + "".join(f"{n * n + 50},{n % 7},{n // 15}\n" for n in range(30))
    assert "sample numbers do (see dataset.drop): 'specimen'" in load(text).notes[0]
    assert load(text, numbers="specimen").notes == ()


def test_roles_of_columns(load):
    text = "Kind,zip,who,note,10,region\n" + "a,1010,p,x,1.5,NA\nb,8001,q,y,2.5,EU\n" * 3
    dataset = load(text, target="kind", drop="note", groups="who", categories=["zip", "region"])
    assert dataset.X.dtypes.astype(str).to_dict() == {
        "zip": "category",
        "10": "float64",
        "region": "category",
    }
    assert dataset.X["region"].tolist() == ["NA", "EU"] * 3
    assert dataset.groups.tolist() == ["p", "q"] * 3
    assert dataset.settings["drop"] == ["note"]
    assert [load(text, target=target).y.name for target in (10, 0, -3)] == ["10", "Kind", "note"]
    assert load(text, drop="region").y.name == "10"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("\n \n", {}, "empty"),
        (HEADER, {}, "no rows"),
        (CLEAN, {"target": "class"}, "no column 'class'.*'label'"),
        (CLEAN, {"target": "label", "drop": "label"}, "cannot be the target"),
        (CLEAN, {"drop": ["größe", "price", "city"]}, "no feature columns"),
        (CLEAN + "1,2,Lyon, FR,café\n", {}, "data row 31 has more cells"),
        (CLEAN + BODY * 10 + "1,2,Lyon, FR,café\n", {}, "line 332"),
        (CLEAN + "1,Lyon,café\n", {}, "data row 31 has only 3 of 4 cells"),
        (CLEAN + "\n" + BODY * 10 + "1,Lyon,café\n" + BODY, {}, "data row 331 has only"),
        ("y\nx\nz\n", {}, "single column"),
        (CLEAN, {"encoding": "ansi9"}, "encoding"),
        (CLEAN, {"delimiter": "::"}, "delimiter"),
        (CLEAN, {"skip": -1}, "skip"),
        (CLEAN, {"date_format": "dd/mm"}, "date_format"),
        (CLEAN, {"suffix": ".parquet"}, "Cannot read"),
        (CLEAN, {"suffix": ".xlsx"}, "workbook"),
        (CLEAN, {"suffix": ".arff"}, "ARFF"),
        (CLEAN, {"suffix": ".json"}, "not read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_messages(load, content, options, message):
    with pytest.raises(InputError, match=message):
        load(content, **options)


def test_the_size_limit(load, monkeypatch):
    monkeypatch.setitem(formats.FORMATS, ".csv", (None, 1e-7))
    with pytest.raises(InputError, match="past the limit"):
        load(CLEAN)


def test_a_folder(tmp_path):
    for name in ("one.csv", "two.csv", "two.TSV", ".hidden.csv", "notes.txt"):
        (tmp_path / name).write_text(CLEAN, encoding="utf-8")
    (tmp_path / "broken.csv").touch()
    members = load_file(tmp_path)
    loaded = {each.name: isinstance(each, Dataset) for each in members}
    assert loaded == {"broken": False, "one": True, "two.TSV": True, "two.csv": True}
    alone = load_file(tmp_path / "two.csv")
    assert (alone.name, alone.settings) == (members[-1].name, members[-1].settings)
    assert load_padded_file(path=tmp_path / "one.csv", redundant=2, irrelevant=4).X.shape == (30, 9)
    with pytest.raises(InputError, match="no file or folder"):
        load_file(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("file", "target", "shape", "classes", "smallest"),
    [
        ("winequality-red.csv", None, (1599, 11), 6, 10),
        ("iris2.csv", None, (150, 4), 3, 50),
        ("penguins_raw.csv", "Species", (344, 14), 3, 68),
        ("glass.data", 10, (214, 9), 6, 9),
        ("Raisin_Dataset.xlsx", None, (900, 7), 2, 450),
        ("glass.arff", None, (214, 9), 6, 9),
        ("zoo.arff", None, (101, 16), 7, 4),
    ],
)
def test_public_tables(reference_data, file, target, shape, classes, smallest):
    dataset = load_file(reference_data / "tables" / file, target)
    sizes = dataset.y.value_counts()
    assert (dataset.X.shape, len(sizes), sizes.min()) == (shape, classes, smallest)

"""The docs' `sh` and `python` blocks work. Those marked `console` or `py` need the outside world."""

import re
from pathlib import Path

import pytest
from commands import ROOT
from sklearn.datasets import load_wine

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.DOTALL | re.MULTILINE)


def runnable(page):
    return [block for block in BLOCK.findall(page.read_text()) if block[1] or block[0] in ("sh", "python")]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("page", [page for page in PAGES if runnable(page)], ids=lambda page: page.name)
def test_examples(page, fsbench):
    load_wine(as_frame=True).frame.rename(columns={"target": "label"}).to_csv("table.csv", index=False)
    if "read_runs" in page.read_text():
        fsbench("run fs=mrmr,cfs folds=2 workers=1")
    names = {}
    for language, title, text in runnable(page):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(text)
        elif language == "python":
            exec(text, names)
        else:
            for line in text.replace("\\\n", " ").splitlines():
                assert "openml" not in line, "tests use no network"
                outcome = fsbench(line.partition(" #")[0].removeprefix("fsbench "))
                assert outcome.status == 0, f"{line}\n{outcome.text}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []

from pathlib import Path

import pandas as pd


def test_a_cells_settings_choose_the_runs(fsbench):
    Path("my_conf/study").mkdir(parents=True)
    Path("my_conf/study/my-look.yaml").write_text("# @package _global_\ndefaults: [first_look]\n")
    fsbench("run dataset=wine fs=mi,relieff classifier=none subset.value=0.5,1 workers=0")
    fsbench("run dataset=wine fs=relieff fs.n_neighbors=3 classifier=none subset.value=0.5 workers=0")
    fsbench("run -cd my_conf study=my-look classifier=none workers=0")

    def reported(filters):
        assert fsbench(f"report {filters}").status == 0
        runs = pd.read_csv("report/results.csv")
        return sorted(zip(runs["fs"], runs["subset.value"], strict=True))

    assert reported("fs=mi,cfs subset.value=1,0.7") == [("cfs", 0.7), ("mi", 1)]
    assert "fs=mi,cfs, subset.value=1,0.7</h1>" in Path("report/index.html").read_text(encoding="utf-8")
    assert reported("dataset=wine fs.n_neighbors=3") == [("mi", 0.5), ("mi", 1), ("relieff", 0.5)]
    assert reported("study=my-look") == [("cfs", 0.7), ("mrmr", 0.7)]
    for filters, message in {
        "fs=mi,jmi": "has fs=jmi. They have cfs, mi, mrmr and relieff",
        "dataset=wine subset.value=0.7": "They have 0.5 and 1",
        "fs.neighbours=3": "No run has the setting fs.neighbours",
        "study=label_noise": "Choose from: my_look, my_look-",
    }.items():
        outcome = fsbench(f"report {filters}")
        assert outcome.status == 1 and message in outcome.text

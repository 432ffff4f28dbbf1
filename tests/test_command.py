"""The command's tables, errors and interruptions."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.metrics import f1_score, normalized_mutual_info_score
from support import COMMAND, ROOT, require, run, story, table

SOTU = ROOT / "examples" / "sotu.jsonl.gz"


@pytest.mark.parametrize(
    ("arguments", "columns"),
    [
        (["topics"], "topic,rank,word,score"),
        (["timeline"], "topic,period,rank,word,score,count"),
        (["periods"], "period,documents,tokens,words"),
        (["trends"], "topic,period,share,low,high"),
        (["changes"], "topic,word,peak,evidence"),
        (["eras"], "topic,first,last,evidence,words"),
        (["story"], "rank,kind,topic,period,text"),
        (["word", "Telegraph"], "word,topic,period,rate,count"),
        (["documents"], "row,id,period,topic,share"),
        (["evaluate"], "metric,value"),
    ],
)
def test_tables_have_their_columns_in_every_format(arguments, columns, model):
    command, names = [arguments[0], model, *arguments[1:]], columns.split(",")
    rows, objects = table(*command), json.loads(run(*command, "--format", "json").stdout)
    assert list(rows)[: len(names)] == names == list(objects[0])[: len(names)]
    assert len(rows) == len(objects)
    assert run(*command).stdout.split()[0] == names[0]


def test_export_opens_without_pickle(model, tmp_path):
    run("export", model, "-o", tmp_path / "m.npz")
    arrays, info = np.load(tmp_path / "m.npz"), json.loads(run("info", model, "--format", "json").stdout)
    assert arrays["phi"].shape == (info["periods"], info["topics"], info["words"]) == (10, 2, 18)
    assert np.allclose(arrays["phi"].sum(axis=2), 1, atol=1e-5)
    rates = arrays["phi"][:, 1, arrays["vocabulary"].tolist().index("internet")]
    assert rates == pytest.approx(table("word", model, "internet").rate.tolist(), rel=1e-5)


def test_infer_repeats_documents_and_leaves_the_model_alone(model, clean):
    before = model.read_bytes()
    assert run("infer", model, clean).stdout == run("documents", model).stdout
    assert model.read_bytes() == before


@pytest.mark.parametrize(
    "options", [["-k", 0], ["--period", "fortnight"], ["--alpha", -1], ["--label", "id"], ["--language", "xx"]]
)
def test_impossible_settings_are_usage_errors(options, clean, tmp_path):
    assert str(options[0]).lstrip("-") in run("fit", clean, *options, "-o", tmp_path / "m", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_missing_and_foreign_files_are_named(clean, tmp_path):
    assert "nothing.csv" in run("fit", tmp_path / "nothing.csv", "-o", tmp_path / "m", status=1).stderr
    assert "not a chronosage model" in run("topics", clean, status=1).stderr


def test_users_text_stays_text(tmp_path):
    (path := tmp_path / "t.jsonl").write_text(json.dumps({"id": "=1+1\x1b[2J", "date": "2001", "text": "@cmd"}))
    run("fit", path, "--tokenized", "-o", tmp_path / "m")
    assert table("documents", tmp_path / "m").id[0].startswith("'=1+1")
    assert table("topics", tmp_path / "m").word[0] == "'@cmd"
    assert "\x1b" not in run("documents", tmp_path / "m").stdout


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no full device")
def test_a_full_disk_and_a_closed_pipe_end_cleanly(model):
    assert "No space left" in run("documents", model, "-o", "/dev/full", status=1).stderr
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "documents", model], stdout=writer, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")


def test_ctrl_c_stops_a_fit_and_spares_the_model(model, tmp_path):
    (target := tmp_path / "m.model").write_bytes(model.read_bytes())
    with subprocess.Popen([*COMMAND, "fit", SOTU, "--sweeps", "1000000", "-o", target], stderr=subprocess.PIPE) as fit:
        fit.stderr.readline()
        fit.send_signal(signal.SIGINT)
        assert fit.wait(60) == 130
    assert list(tmp_path.iterdir()) == [target]
    assert target.read_bytes() == model.read_bytes()


def test_a_model_can_come_through_a_pipe(model):
    piped = subprocess.run(
        [*COMMAND, "topics", "/dev/stdin"], input=model.read_bytes(), capture_output=True, check=True
    )
    assert piped.stdout.decode() == run("topics", model).stdout


def test_damage_is_found_even_in_a_part_that_a_table_does_not_read(model, tmp_path):
    data = bytearray(model.read_bytes())
    origin = 40 + int.from_bytes(data[32:40], "little")
    data[origin + json.loads(data[40:origin])["rows.shares.values.zst"]["data_offsets"][0]] ^= 1
    (tmp_path / "model").write_bytes(data)
    assert "checksum" in run("topics", tmp_path / "model", status=1).stderr


def test_a_killed_fit_resumes_to_the_same_bytes(clean, tmp_path):
    options, state = ["fit", clean, "-k", "3", "--sweeps", "4000"], tmp_path / "state"
    with subprocess.Popen([*COMMAND, *options, "--checkpoint", state, "-o", tmp_path / "resumed"]) as fit:
        while not state.exists() and fit.poll() is None:
            time.sleep(0.002)
        fit.kill()
    assert state.exists()
    run(*options, "--checkpoint", state, "-o", tmp_path / "resumed")
    run(*options, "-o", tmp_path / "whole")
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "whole").read_bytes()
    assert not state.exists()


@pytest.mark.parametrize(
    "names", ["Topic;Name\n1;News, wire\n0;Farms\n", "0,Farms\n1,News, wire\n", "Farms\nNews, wire\n"]
)
def test_names_reach_the_tables(names, model, tmp_path):
    (tmp_path / "names").write_text(names)
    assert table("topics", model, "--top", 1, "--names", tmp_path / "names").name.tolist() == ["Farms", "News, wire"]


@pytest.mark.parametrize(
    "options", [[], ["--topic", 1], ["timeline", "--topic", 1], ["changes"], ["periods"], ["--word", "internet"]]
)
def test_figures_are_svg_files(options, model):
    assert "199" in "".join(ElementTree.fromstring(run("plot", model, *options).stdout).itertext())


def test_labels_are_kept_inferred_and_scored(tmp_path):
    frame = story()
    truth = np.where(frame.index % 3 == 0, "News", "Farms")
    frame.assign(kind=np.where(frame.index < 6, truth, "")).to_csv(tmp_path / "few.csv", index=False)
    run("fit", tmp_path / "few.csv", "--model", "naive-bayes", "--label", "kind", "-o", path := tmp_path / "m")
    assert table("documents", path, "--top", 1).label.tolist() == truth.tolist()
    assert set(table("trends", path).label) == {"News", "Farms"}
    noisy = np.where(frame.index % 7 == 0, "Other", truth)
    frame.assign(kind=noisy).to_csv(tmp_path / "all.csv", index=False)
    found = table("evaluate", path, "--held-out", tmp_path / "all.csv").set_index("metric").value
    expected = [
        (noisy == truth).mean(),
        f1_score(noisy, truth, average="macro"),
        normalized_mutual_info_score(noisy, truth),
    ]
    assert found[["accuracy", "macro_f1", "nmi"]].tolist() == pytest.approx(expected, abs=1e-5)


def test_empty_clusters_are_dropped(clean, tmp_path):
    run("fit", clean, "--model", "naive-bayes", "-k", 30, "-o", tmp_path / "m")
    assert (
        table("topics", tmp_path / "m").topic.nunique()
        == table("documents", tmp_path / "m", "--top", 1).topic.nunique()
        < 10
    )


def test_npmi_agrees_with_gensim(tmp_path):
    from gensim.corpora import Dictionary
    from gensim.models import CoherenceModel

    draw = np.random.default_rng(1)
    texts = [
        [f"w{word}" for word in draw.integers(0, 14, 8) + 5 * (row % 3)] + [f"w{draw.integers(24)}"] * 2
        for row in range(3000)
    ]
    (path := tmp_path / "t.txt").write_text("\n".join(["text", *map(" ".join, texts)]))
    run("fit", path, "--model", "lda", "-k", 3, "--tokenized", "--sweeps", 50, "-o", tmp_path / "m")
    ours = table("evaluate", tmp_path / "m", "--reference", path, "--per-topic")
    lists = [words.split() for words in ours.words]
    theirs = CoherenceModel(
        topics=lists, texts=texts, dictionary=Dictionary(texts), coherence="c_npmi", window_size=99, processes=1
    )
    assert ours.npmi_mean.tolist() == pytest.approx(theirs.get_coherence_per_topic(), abs=1e-5)


def test_compare_gives_a_tidy_table_and_a_figure(clean, tmp_path):
    rows = table("compare", clean, "--models", "lda,sage:paper", "-k", "2,3", "--runs", 2, "--plot", tmp_path / "f.svg")
    assert list(rows) == ["model", "topics", "run", "metric", "value"]
    assert (rows.metric == "perplexity").sum() == 8
    assert "sage:paper, K = 3" in "".join(ElementTree.parse(tmp_path / "f.svg").getroot().itertext())


def test_planted_changes_are_found(tmp_path):
    from lab import Lab
    from quality import score_planted

    require(sys.platform == "linux" and shutil.which("time"), "GNU time")

    (command := tmp_path / "chronosage").write_text(f'#!/bin/sh\nexec {" ".join(COMMAND)} "$@"\n')
    command.chmod(0o755)
    lab = Lab(command, [], tmp_path, 0)
    found = score_planted(lab, lab.planted(1))
    assert min(found["topics_found"], found["changes_precision"], found["dates_in_periods"]) >= 0.9
    assert min(found["changes_recall"], found["own_listed_at_peak"], found["shared_listed_at_peak"]) >= 0.8
    assert found["trivial_listed"] <= 0.02

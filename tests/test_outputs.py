"""No file is lost to an output, and users' text stays text."""

import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import chronosage
import pytest
from support import COMMAND, run, story


def test_no_output_overwrites_an_input(model, clean, tmp_path):
    os.link(clean, tmp_path / "same.csv")
    for arguments in (
        ["fit", clean, "-o", tmp_path / "same.csv"],
        ["topics", model, "-o", model],
        ["report", model, "--texts", clean, "-o", clean],
    ):
        assert "is an input" in run(*arguments, status=2).stderr


@pytest.mark.parametrize(
    "command",
    [
        "fit -o a.csv b.csv",
        "fit -o new.model --report a.csv b.csv",
        "fit -o new.model --checkpoint a.csv b.csv",
        "fit -o new.model --report old.model b.csv",
        "infer old.model -o a.csv b.csv",
        "topics old.model -o names.csv",
        "report old.model -o index.html",
        "plot old.model -o a.csv",
        "export old.model -o a.csv",
        "compare --plot a.csv b.csv",
    ],
)
def test_a_file_of_another_kind_is_never_replaced(command, model, clean, tmp_path):
    for source, name in [(clean, "a.csv"), (clean, "b.csv"), (model, "old.model")]:
        shutil.copy(source, tmp_path / name)
    (tmp_path / "names.csv").write_text("topic,name\n0,Farms\n")
    (tmp_path / "index.html").write_text("<!doctype html><p>Home")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "is not replaced" in run(*command.split(), cwd=tmp_path, status=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_every_table_can_be_written_over(form, model, clean, tmp_path):
    plain = ["topics", "timeline", "periods", "trends", "changes", "eras", "story", "documents", "info", "evaluate"]
    commands = [[name, model] for name in plain] + [
        ["word", model, "wheat"],
        ["changes", model, "--topic", 0],
        ["evaluate", model, "--per-topic"],
        ["evaluate", model, "--per-period", "--reference", clean],
        ["compare", clean, "--models", "lda", "-k", 2, "--runs", 1, "--sweeps", 5],
        ["topics", model],
    ]
    for command in commands:
        run(*command, "--format", form, "-o", tmp_path / "out")
    assert (tmp_path / "out").read_text(encoding="utf-8") == run(*commands[-1], "--format", form).stdout


@pytest.mark.parametrize("command", ["report", "plot", "export"])
def test_other_outputs_can_be_written_over(command, model, tmp_path):
    (target := tmp_path / "out").touch()
    run(command, model, "-o", target)
    first = target.stat().st_ino
    run(command, model, "-o", target)
    assert target.stat().st_ino != first


@pytest.mark.parametrize("other", ["./m", "inner/../m", "link", "here/m"])
def test_one_file_is_not_two_outputs(other, clean, tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "link").symlink_to("m")
    (tmp_path / "here").symlink_to(".")
    assert "two outputs" in run("fit", clean, "-o", "m", "--checkpoint", other, cwd=tmp_path, status=2).stderr


def test_a_read_only_model_stays(model, clean, tmp_path):
    Path(target := shutil.copy(model, tmp_path)).chmod(0o444)
    assert "read-only" in run("fit", clean, "-o", target, status=2).stderr
    with pytest.raises(chronosage.SettingError, match="read-only"):
        chronosage.load(model).save(target)


def test_python_spares_its_inputs(model, clean, tmp_path):
    fitted, path = chronosage.load(model), shutil.copy(clean, tmp_path)
    with pytest.raises(chronosage.SettingError, match="is an input"):
        fitted.report(path, texts=path)
    for write in (fitted.report().save, fitted.plot().save, fitted.save, fitted.export):
        with pytest.raises(chronosage.SettingError, match="is not replaced"):
            write(path)
    assert Path(path).read_bytes() == clean.read_bytes()


@pytest.mark.parametrize("call", ["report(path)", "report().save(path)", "plot().save(path)"])
def test_python_spares_the_old_file_when_the_new_one_does_not_fit(call, model, tmp_path):
    code = f"import sys, chronosage; path = sys.argv[2]; chronosage.load(sys.argv[1]).{call}"
    command = [sys.executable, "-B", "-c", code, model, target := tmp_path / "out"]
    subprocess.run(command, check=True)
    before = target.read_bytes()
    done = subprocess.run(
        command, capture_output=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
    )
    assert b"too large" in done.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_control_codes_in_a_label_are_spelled_out(tmp_path):
    labels = ["a\u009b2J", "b\u202ec"]
    story(20).assign(kind=labels * 10).to_csv(path := tmp_path / "t.csv", index=False)
    run("fit", path, "--model", "naive-bayes", "--label", "kind", "-o", tmp_path / "m")
    assert all(run("info", tmp_path / "m", "--format", form).stdout.isascii() for form in ("json", "csv", "table"))
    assert sorted(json.loads(run("info", tmp_path / "m", "--format", "json").stdout)["classes"]) == labels


def test_the_memory_limit_is_that_of_our_own_control_group(clean, tmp_path):
    alone = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*alone, "true"]).returncode:
        pytest.skip("this system gives no private mounts")
    # A mock of the control groups' files, in which only this process's own group has a limit.
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, own = line.split(":", 2)
        if controllers not in ("", "memory"):
            continue
        root = tmp_path / controllers
        (folder := root / own.lstrip("/")).mkdir(parents=True, exist_ok=True)
        for group in (place for place in (folder, *folder.parents) if place.is_relative_to(root)):
            (group / "memory.stat").write_text("anon 1\ntotal_rss 1\n")
            for limit, used in [("max", "current"), ("limit_in_bytes", "usage_in_bytes")]:
                (group / f"memory.{limit}").write_text("9000000" if group == folder else str(2**62))
                (group / f"memory.{used}").write_text("1")
    script = 'mount --bind "$0" /sys/fs/cgroup && exec "$@"'
    done = subprocess.run(
        [*alone, "sh", "-c", script, tmp_path, *COMMAND, "fit", clean, "--dry-run"], capture_output=True
    )
    assert b"the limit is 9 MB" in done.stderr

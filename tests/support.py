"""A small corpus with a known story, and the command."""

import io
import os
import random
import subprocess
import sys
import warnings
from pathlib import Path

import chronosage
import pandas as pd
import pytest

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "chronosage"]
CASES = ROOT / "tests" / "cases"
#: The text of most of those files.
BODY = "river harbour bridge ferry market warehouse customs tariff sailors cargo"
FARM = ["wheat", "harvest", "farm", "cattle", "corn", "soil", "barn", "café"]
NEWS = ["message", "office", "network", "signal", "operator", "cable", "station", "wire"]
SPACE = ["rocket", "orbit", "launch", "moon", "capsule", "satellite", "booster", "crew"]


def story(rows=300):
    """Two topics in ten years. In one of them "telegraph" gives way to "internet"."""
    draw, lines = random.Random(1), []
    for row in range(rows):
        year, is_news = 10 * row // rows, row % 3 == 0
        words = draw.choices(NEWS if is_news else FARM, k=12)
        words += ["telegraph" if draw.randint(1, 9) > year else "internet"] * is_news
        text = f'The {" ".join(words[:6])}, "{" ".join(words[6:])}".'
        lines.append((f"d{row}", f"{1990 + year}-{row % 12 + 1:02}-{row % 28 + 1:02}", text))
    return pd.DataFrame(lines, columns=["id", "date", "text"])


def planted():
    """From 1990 to 2009. The telegraph gives way in 1997, space arrives in 2002, and 2005-2006 have a blight."""
    draw, rows = random.Random(1), []
    for row in range(2400):
        year = 1990 + row // 120
        subject = draw.choice([FARM, NEWS, SPACE][: 3 if year >= 2002 else 2])
        words = draw.choices(subject, k=12)
        if subject is NEWS:
            words.append("telegraph" if year < 1997 else "internet")
        if subject is FARM and year in (2005, 2006) and draw.random() < 0.7:
            words += ["potato", "blight"]
        rows.append((f"d{row}", str(year), " ".join(words)))
    return pd.DataFrame(rows, columns=["id", "date", "text"])


def outlets(differ=True):
    """From 2000 to 2009 the Post grows from a tenth of the text to nine tenths, and the telegraph gives way in 2005.

    If they `differ`, the Post has more on space, says "maize" for "corn", and has more "folks" and, in news, "power".
    """
    draw, rows = random.Random(1), []
    for row in range(3000):
        year = row // 300
        outlet = "Post" if draw.random() < 0.1 + 0.8 * year / 9 else "Times"
        is_apart = differ and outlet == "Post"
        subject = draw.choices([FARM, NEWS, SPACE], [2, 2, 5 if is_apart else 1])[0]
        words = draw.choices(subject, k=12) + ["telegraph" if year < 5 else "internet"] * (subject is NEWS)
        words += ["folks"] * (draw.random() < (0.4 if is_apart else 0.1))
        words += ["power"] * (draw.random() < (0.9 if is_apart and subject is NEWS else 0.25))
        rows.append((str(2000 + year), outlet, " ".join(words).replace("corn", "maize" if is_apart else "corn")))
    return pd.DataFrame(rows, columns=["date", "outlet", "text"])


def run(*arguments, status=0, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stderr
    assert "panicked" not in done.stderr
    return done


def table(*arguments):
    return pd.read_csv(
        io.StringIO(run(*arguments, "--format", "csv").stdout),
        dtype=dict.fromkeys(["period", "peak", "onset", "first", "last", "id"], str),
    )


def save(folder, name, content):
    """Writes text, bytes or a frame, making any folders on the way."""
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, pd.DataFrame):
        content = content.to_parquet() if name.endswith("parquet") else content.to_csv(index=False)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(source, model=chronosage.ChronoSAGE, **options):
    """A fit that is only there to show what was read."""
    with warnings.catch_warnings(action="ignore"):
        return model(1, **{"sweeps": 1, "min_docs": 1, "verbose": False} | options).fit(source)


def periods(model):
    """Each row's period."""
    return model.documents().period.fillna("").tolist()


def refusal(source, **options):
    with pytest.raises(chronosage.InputError) as caught:
        read(source, **options)
    return str(caught.value)


def require(found, what):
    """CI installs everything, so there a missing program is a failure."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")

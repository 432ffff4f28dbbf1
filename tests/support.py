"""A small corpus with a known story, and the command."""

import io
import os
import random
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "chronosage"]
FARM = ["wheat", "harvest", "farm", "cattle", "corn", "soil", "barn", "café"]
NEWS = ["message", "office", "network", "signal", "operator", "cable", "station", "wire"]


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


def run(*arguments, status=0, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stderr
    assert "panicked" not in done.stderr
    return done


def table(*arguments):
    return pd.read_csv(
        io.StringIO(run(*arguments, "--format", "csv").stdout), dtype={"period": str, "peak": str, "id": str}
    )


def require(found, what):
    """CI installs everything, so there a missing program is a failure."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")

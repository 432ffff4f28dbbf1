import pytest
from support import run, story


@pytest.fixture(scope="session")
def clean(tmp_path_factory):
    """The story as a clean CSV file."""
    path = tmp_path_factory.mktemp("clean") / "story.csv"
    story().to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def model(clean):
    path = clean.with_suffix(".model")
    run("fit", clean, "-k", 2, "--period", "year", "-o", path)
    return path

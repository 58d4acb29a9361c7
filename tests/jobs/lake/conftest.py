"""Delta commits are slow, so one lake is made and each test gets a copy."""

import shutil

import pytest

pytest.register_assert_rewrite("lake_helpers")

from lake_helpers import CORPUS, PRODUCTS, write_rows, write_text  # noqa: E402

from sasi_core import load_model  # noqa: E402


@pytest.fixture(scope="session")
def paper():
    return load_model("paper")


@pytest.fixture(scope="session")
def first_lake(sasi, tmp_path_factory):
    """Not to be changed. Beside it is `first.jsonl`, which it was made from."""
    folder = tmp_path_factory.mktemp("first")
    reviews = write_rows(folder / "first.jsonl", [*CORPUS, CORPUS[0]])
    products = write_text(folder / "products.csv", PRODUCTS)
    result = sasi(
        "run", reviews, "--products", products, "--model=paper", "--lake", folder / "lake"
    )
    assert result.exit_code == 0, result.output
    return folder / "lake"


@pytest.fixture
def lake(first_lake, tmp_path):
    return shutil.copytree(first_lake, tmp_path / "the lake [1]")

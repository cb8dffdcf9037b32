import pytest

import dif_widgets as dw
from tests import samples


def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "firefox"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    """Uploads and saved files land in the working directory."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def women():
    return samples.contraception()


@pytest.fixture
def pupils():
    return samples.writing()


@pytest.fixture(scope="session")
def writing_result():
    return dw.PropensityDIF(**samples.WRITING_EXAMPLE).fit(dw.datasets.writing_test())


@pytest.fixture(scope="session")
def survey_result():
    return dw.MultilevelDIF(**samples.SURVEY_EXAMPLE).fit(dw.datasets.health_survey())

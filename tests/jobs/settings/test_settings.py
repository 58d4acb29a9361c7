import re
from pathlib import Path

import pytest

from sasi_core.errors import InputError
from sasi_jobs.settings import Settings, load_settings

ROOT = Path(__file__).parents[3]


@pytest.fixture
def config(tmp_path):
    def write(text):
        (tmp_path / "sasi.toml").write_text(text, encoding="utf-8")
        return str(tmp_path / "sasi.toml")

    return write


def test_flags_beat_variables_which_beat_the_file(config, monkeypatch):
    path = config("threshold = 0.1\nscreen = 0.1\nmax_rejected = 0.1")
    monkeypatch.setenv("SASI_THRESHOLD", "0.2")
    monkeypatch.setenv("SASI_SCREEN", "0.2")
    settings = load_settings(path, threshold=0.3, screen=None)
    assert (settings.threshold, settings.screen, settings.max_rejected) == (0.3, 0.2, 0.1)


def test_only_given_settings_count_as_set(monkeypatch):
    monkeypatch.setenv("SASI_SCREEN", "")
    settings = load_settings(interpret=False, threshold=None)
    assert settings.model_fields_set & {"interpret", "threshold", "screen"} == {"interpret"}


def test_a_file_saved_by_notepad_is_read(config):
    assert load_settings(config('\ufeff[columns]\r\ntext = "Müll"\r\n')).columns == {"text": "Müll"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("treshold = 0.5", "unknown setting 'treshold'. Did you mean 'threshold'?"),
        ("[sasi]\nthreshold = 0.5", "not in sections"),
        ("threshold = 2", "sasi.toml: threshold is 2"),
        ("threshold = nan", "threshold is nan"),
        ("\nthreshold = ", "not valid TOML"),
        ('driver_memory = "lots"', "driver_memory is 'lots'"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(config, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_settings(config(text))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.toml: cannot read"):
        load_settings(str(tmp_path / "absent.toml"))


@pytest.mark.parametrize("variable", ["SASI_THRESHOLD", "SASI_COLUMNS"])
def test_a_bad_variable_is_named(monkeypatch, variable):
    monkeypatch.setenv(variable, "high")
    with pytest.raises(InputError, match=variable):
        load_settings()


def test_a_bad_flag_is_named():
    with pytest.raises(InputError, match="--max-rejected is 7"):
        load_settings(max_rejected=7)


@pytest.mark.parametrize("name", ["laptop.toml", "cluster.toml"])
def test_the_examples_load_with_every_suggestion_switched_on(config, name):
    text = re.sub(r"(?m)^# (\w+ = |\[)", r"\1", (ROOT / "conf" / name).read_text())
    assert len(load_settings(config(text)).model_fields_set) > 3


def test_the_manual_lists_every_setting_with_its_default():
    def shown(default):
        if default in (None, {}):
            return "unset"
        return f"`{str(default).lower()}`"

    manual = (ROOT / "docs" / "settings.md").read_text()
    listed = dict(re.findall(r"(?m)^\| `(\w+)` \| (.+?) \|", manual))
    assert listed == {
        name: shown(field.get_default(call_default_factory=True))
        for name, field in Settings.model_fields.items()
    }

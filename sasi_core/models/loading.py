"""Opens a shipped model by name, or a trained one from its folder."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from sasi_core.errors import InputError
from sasi_core.models.base.contents import ARRAYS, MANIFEST, Contents
from sasi_core.models.base.model import Model, Options

DEFAULT_MODEL = "cascade"
SHIPPED = Path(__file__).parent / "shipped"
_CLASSES = {
    "cascade": ("sasi_core.models.cascade.model", "CascadeModel"),
    "paper": ("sasi_core.models.paper.model", "PaperModel"),
    "hybrid": ("sasi_core.models.hybrid.model", "HybridModel"),
    "deep": ("sasi_core.models.deep.model", "DeepModel"),
}
METHODS = tuple(_CLASSES)


def load_model(
    model: str | Path = DEFAULT_MODEL,
    *,
    threshold: float | None = None,
    screen: float | None = None,
    interpret: bool = False,
    base_model: str | None = None,
) -> Model:
    """`model` is one of `METHODS` or a folder; the rest are the settings so named."""
    return from_folder(model, Options(threshold, screen, interpret, base_model))


def from_folder(model: str | Path, options: Options) -> Model:
    folder = SHIPPED / model if model in METHODS else Path(model)
    if not folder.is_dir():
        raise InputError(f"{model}: no such model; give {', '.join(METHODS)} or a model's folder")
    try:
        files = {n: (folder / n).read_bytes() for n in (MANIFEST, ARRAYS) if (folder / n).exists()}
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read: {error.strerror}") from error
    return from_files(files, str(folder), options)


def from_files(files: Mapping[str, bytes], where: str, options: Options) -> Model:
    contents = Contents.from_files(files, where)
    if contents.method not in METHODS:
        raise InputError(f"{where}/{MANIFEST}: unknown method {contents.method!r}; upgrade sasi")
    model = from_contents(contents, options)
    model.files = files
    return model


def from_contents(contents: Contents, options: Options) -> Model:
    module, name = _CLASSES[contents.method]
    if contents.method == "deep" and "context" not in contents.settings:
        module, name = "sasi_core.models.deep.format_1", "Format1DeepModel"
    return getattr(import_module(module), name)(contents, options)

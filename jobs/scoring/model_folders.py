"""Opens and saves models on local paths and URIs."""

from sasi_core.errors import InputError
from sasi_core.models import loading
from sasi_core.models.base.contents import ARRAYS, MANIFEST
from sasi_core.models.base.model import Model, Options
from sasi_jobs.io import storage
from sasi_jobs.settings import Settings


def open_model(spec: str | None, settings: Settings) -> Model:
    """A shipped model's name, a folder or a URI; None is the default model."""
    spec = str(spec or loading.DEFAULT_MODEL)
    options = Options(settings.threshold, settings.screen, settings.interpret, settings.base_model)
    if spec.startswith(("~", "file:")):
        spec = storage.local_path(spec)
    if spec in loading.METHODS or storage.is_local(spec):
        return loading.from_folder(spec, options)
    uris = {name: storage.join(spec, name) for name in (MANIFEST, ARRAYS)}
    files = {name: storage.read_bytes(uri) for name, uri in uris.items() if storage.exists(uri)}
    if not files:
        raise InputError(f"{spec}: no model there")
    return loading.from_files(files, spec, options)


def save_model(model: Model, uri: str) -> None:
    # The manifest goes last: a folder that has one is whole.
    for name in (ARRAYS, MANIFEST):
        storage.write_bytes(storage.join(uri, name), model.files[name])

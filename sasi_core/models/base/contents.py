"""A model as it is stored: `model.json` and `arrays.npz`, and no pickle."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from sasi_core.errors import InputError

FORMAT_VERSION = 3
MANIFEST, ARRAYS = "model.json", "arrays.npz"


@dataclass(frozen=True)
class Contents:
    method: str
    settings: dict[str, Any]
    fitted: dict[str, Any]  # what was learnt and reads well as JSON, such as the patterns
    arrays: dict[str, np.ndarray]
    provenance: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def model_id(self) -> str:
        """A hash of all that decides a score. Provenance is left out: it changes none."""
        described = json.dumps([self.method, self.settings, self.fitted], sort_keys=True)
        digest = hashlib.sha256(described.encode())
        for name, array in sorted(self.arrays.items()):
            digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
            digest.update(array.tobytes())
        return f"{self.method}-{digest.hexdigest()[:12]}"

    def arrays_under(self, prefix: str) -> dict[str, np.ndarray]:
        named = self.arrays.items()
        return {name.removeprefix(prefix): a for name, a in named if name.startswith(prefix)}

    def to_files(self) -> dict[str, bytes]:
        manifest = {"format_version": FORMAT_VERSION, "model_id": self.model_id}
        manifest |= {n: getattr(self, n) for n in ("method", "provenance", "settings", "fitted")}
        arrays = io.BytesIO()
        np.savez_compressed(arrays, **self.arrays)  # type: ignore[arg-type]
        return {ARRAYS: arrays.getvalue(), MANIFEST: json.dumps(manifest, indent=1).encode()}

    @classmethod
    def from_files(cls, files: Mapping[str, bytes], where: str) -> "Contents":
        def damaged(name: str, cause: object) -> InputError:
            return InputError(
                f"{where}/{name}: the model is damaged ({cause}); copy or train it again"
            )

        for name in (MANIFEST, ARRAYS):
            if name not in files:
                raise InputError(f"{where}: not a whole model, as it has no {name}")
        try:
            manifest = json.loads(files[MANIFEST])
            newer = manifest["format_version"] > FORMAT_VERSION
            names = ("model_id", "method", "settings", "fitted", "provenance")
            parts = {} if newer else {name: manifest[name] for name in names}
        except KeyError as error:
            raise damaged(MANIFEST, f"it has no {error}") from error
        except (ValueError, TypeError, RecursionError) as error:
            raise damaged(MANIFEST, error) from error
        if newer:
            raise InputError(
                f"{where}/{MANIFEST}: format version {manifest['format_version']} is newer than"
                f" this sasi reads ({FORMAT_VERSION}); upgrade sasi"
            )
        try:
            with np.load(io.BytesIO(files[ARRAYS]), allow_pickle=False) as stored:
                arrays = {name: np.array(array) for name, array in stored.items()}
        except (ValueError, TypeError, OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise damaged(ARRAYS, "it is not a readable archive of plain arrays") from error
        expected = parts.pop("model_id")
        contents = cls(arrays=arrays, **parts)
        if contents.model_id != expected:
            raise damaged(MANIFEST, f"its content does not match its model_id, {expected}")
        return contents

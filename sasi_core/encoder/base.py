"""The pretrained network that `deep` and the rewriter adapt, and where it comes from."""

import hashlib
from pathlib import Path

from sasi_core.encoder import runtime
from sasi_core.encoder.architecture import ROBERTA, Weights
from sasi_core.errors import InputError, require_packages

NAME = "FacebookAI/roberta-base"
REVISION = "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"


def require_extra(user: str = "the deep model", extra: str = "deep") -> None:
    require_packages(user, extra, "safetensors", "huggingface_hub")


def locate(name: str, folder: str | None) -> Path:
    """One of the base network's files, from `folder`, Hugging Face's cache, or a download."""
    if folder is not None:
        path = Path(folder) / name
        if not path.is_file():
            raise InputError(f"{path}: not found; base_model must be a folder with {NAME}'s {name}")
        return path
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(NAME, name, revision=REVISION), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(NAME, name, revision=REVISION))
    except Exception as error:
        raise InputError(
            f"cannot download {name} of {NAME} from Hugging Face ({type(error).__name__}); put"
            f" {WEIGHTS} and {TOKENIZER} in a folder and name it in the setting base_model"
        ) from error


def checksum(folder: str | None) -> str:
    digest = hashlib.sha256()
    for name in (WEIGHTS, TOKENIZER):
        with locate(name, folder).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def load_weights(folder: str | None, trained_on: str | None = None) -> Weights:
    """The embeddings and the layers, under names such as `3.output.dense.weight`.

    `trained_on` is the `checksum` that the files must have.
    """
    from safetensors import safe_open

    if trained_on and checksum(folder) != trained_on:
        raise InputError(
            f"{locate(WEIGHTS, folder).parent}: these are not the files of {NAME} that the model"
            " was trained on; download them again"
        )
    wanted = ("roberta.embeddings.", "roberta.encoder.layer.")
    with safe_open(locate(WEIGHTS, folder), "numpy") as file:
        return {
            name.removeprefix("roberta.").removeprefix("encoder.layer."): file.get_tensor(name)
            for name in file.keys()
            if name.startswith(wanted)
        }


def adapted(adapter: Weights, folder: str | None, trained_on: str) -> dict[str, bytes]:
    """The files of the encoder that the adapter makes of this network."""
    from sasi_core.encoder.graph import build

    graph = build(ROBERTA.under(adapter), load_weights(folder, trained_on) | adapter)
    return graph | {runtime.TOKENIZER: locate(TOKENIZER, folder).read_bytes()}

"""`deep` holds a low-rank adapter, which is merged into the downloaded base network."""

from sasi_core.errors import InputError
from sasi_core.models.base.contents import Contents
from sasi_core.models.base.model import Options
from sasi_core.models.deep import base
from sasi_core.models.network.architecture import ROBERTA, Weights
from sasi_core.models.network.model import NetworkModel

GRAPH = "network.onnx"


class DeepModel(NetworkModel):
    prefix = "adapter."

    def __init__(self, contents: Contents, options: Options | None = None) -> None:
        base.require_extra()
        super().__init__(contents, options)

    def base_weights(self) -> Weights:
        if base.checksum(self.base_folder) != self.contents.settings["base_checksum"]:
            raise InputError(
                f"{base.locate(base.WEIGHTS, self.base_folder).parent}: these are not the files of"
                f" {base.NAME} that {self.model_id} was trained on; download them again"
            )
        return base.load_weights(self.base_folder)

    def runtime_files(self) -> dict[str, bytes]:
        """The driver builds the graph, so executors need neither the base network nor a network."""
        if GRAPH in self.files:
            return self.files
        from sasi_core.models.network.graph import build

        graph = build(ROBERTA, self.base_weights() | self.learnt)
        tokenizer = base.locate(base.TOKENIZER, self.base_folder).read_bytes()
        return self.files | {GRAPH: graph, base.TOKENIZER: tokenizer}

    def graph_and_tokenizer(self) -> tuple[bytes, bytes]:
        files = self.runtime_files()
        return files[GRAPH], files[base.TOKENIZER]

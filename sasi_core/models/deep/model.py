"""`deep` holds a low-rank adapter, which is merged into the downloaded base network."""

from sasi_core.encoder import base
from sasi_core.models.base.contents import Contents
from sasi_core.models.base.model import Options
from sasi_core.models.network.model import NetworkModel


class DeepModel(NetworkModel):
    prefix = "adapter."

    def __init__(self, contents: Contents, options: Options | None = None) -> None:
        base.require_extra()
        super().__init__(contents, options)

    def encoder_files(self) -> dict[str, bytes]:
        return base.adapted(self.learnt, self.base_folder, self.contents.settings["base_checksum"])

"""Adapts a shipped `cascade`, `hybrid` or `deep` to the user's corpus and seed."""

from typing import Any

from sasi_core.models.base.learning import CorpusFindings
from sasi_core.models.base.model import Model
from sasi_core.models.cascade.adaptation import correct_head
from sasi_core.models.cascade.model import CascadeModel
from sasi_core.models.deep.adaptation import fine_tune
from sasi_core.models.deep.model import DeepModel
from sasi_core.models.hybrid.adaptation import adapt_hybrid
from sasi_core.models.hybrid.model import HybridModel
from sasi_core.models.network.adaptation import adapt_network


def adapt(model: Model, findings: CorpusFindings, provenance: dict[str, Any]) -> Model:
    provenance = provenance | {"adapted_from": model.model_id}
    if isinstance(model, CascadeModel):
        return adapt_network(model, findings, provenance, correct_head)
    if isinstance(model, DeepModel):
        return adapt_network(model, findings, provenance, fine_tune)
    assert isinstance(model, HybridModel)
    return adapt_hybrid(model, findings, provenance)

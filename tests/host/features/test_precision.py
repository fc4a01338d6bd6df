from functools import wraps

import pytest
import torch
from allennlp.training import GradientDescentTrainer

from tests.support import train


def test_mixed_precision_gives_the_same_accumulated_gradients(tmp_path, monkeypatch):
    initialize, rescale = GradientDescentTrainer.__init__, GradientDescentTrainer.rescale_gradients

    def gradient_norms(scaler):
        def initialize_with_scaler(trainer, *args, **kwargs):
            initialize(trainer, *args, **kwargs)
            trainer._scaler = scaler

        def record_norm(trainer):
            norms.append(rescale(trainer))
            return norms[-1]

        norms = []
        monkeypatch.setattr(GradientDescentTrainer, "__init__", wraps(initialize)(initialize_with_scaler))
        monkeypatch.setattr(GradientDescentTrainer, "rescale_gradients", record_norm)
        # The groups have three batches and then two.
        settings = {
            "dataset_reader.max_instances": 5,
            "data_loader.batch_size": 1,
            "trainer.num_gradient_accumulation_steps": 3,
            "trainer.num_epochs": 1,
        }
        train(tmp_path / str(bool(scaler)), overrides=settings)
        return list(map(float, norms))

    full = gradient_norms(None)
    assert len(full) == 2
    assert gradient_norms(torch.amp.GradScaler("cpu")) == pytest.approx(full, rel=1e-4)

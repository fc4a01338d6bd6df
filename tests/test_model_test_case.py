"""The toolkit's own test case for models, on each of ours."""

import json

from allennlp.common import testing
from allennlp.data import Batch

from tests.support import FIXTURES, approximately


class Checks:
    overrides = {}  # noqa: RUF012
    gradients_to_ignore = None

    def setup_method(self):
        super().setup_method()
        self.set_up_model(
            FIXTURES / self.task / "experiment.jsonnet", FIXTURES / self.task / "dev.jsonl", seed=1
        )
        self.instances = self.instances[:2]
        self.dataset = Batch(self.instances)

    def test_it_trains_saves_and_loads(self):
        quick = {"trainer.num_epochs": 1, "dataset_reader.max_instances": 4, "data_loader.batch_size": 4}
        self.ensure_model_can_train_save_and_load(
            self.param_file,
            overrides=json.dumps(quick | self.overrides),
            gradients_to_ignore=self.gradients_to_ignore,
            seed=1,
        )

    def test_a_batch_changes_no_prediction(self):
        self.ensure_batch_predictions_are_consistent()


class TestProPara(Checks, testing.ModelTestCase):
    task = "propara"


class TestTrip(Checks, testing.ModelTestCase):
    task = "trip"
    # Unsmoothed, the prior leaves most attributes of these few stories one sequence, and so nothing to learn.
    overrides = {"trainer.callbacks": [{"type": "count_transitions", "smoothing": 0.1}]}  # noqa: RUF012
    # A softmax over the pairs of sentences cancels it. Stored archives have it.
    gradients_to_ignore = frozenset({"judge.conflict.bias"})


class TestImplicitReferences(Checks, testing.ModelTestCase):
    task = "implicit_references"
    # It is there only so that a model with no weights has a device.
    gradients_to_ignore = frozenset({"anchor"})

    def test_a_batch_changes_no_prediction(self):
        # The toolkit compares anything but a tensor exactly, and padding changes a score's last digits.
        def within_rounding(model, _, output):
            predictions = model.make_output_human_readable(output)["prediction"]
            return {"prediction": approximately(predictions) if len(predictions) == 1 else predictions}

        self.model.register_forward_hook(within_rounding)
        super().test_a_batch_changes_no_prediction()


class TestFlow(Checks, testing.ModelTestCase):
    task = "flow"
    # The check reads the data twice, and this would vary it each time.
    overrides = {"dataset_reader.varied_share": 0}  # noqa: RUF012

"""Lets the toolkit's interpreters see which words drove a step encoder's answer."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import sanitize
from allennlp.data import Batch, Instance
from allennlp.interpret.saliency_interpreters import SaliencyInterpreter
from allennlp.nn.util import move_to_device
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.modules.piece_probe import PieceProbe
from cgli_allennlp.modules.transformer import Pieces
from cgli_allennlp.plugin.predictor import RecordPredictor
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.words import WORD

# The toolkit's name for a model's first input. Ours have one.
_INPUT = "grad_input_1"
_WORD_OR_MARK = re.compile(rf"{WORD.pattern}|\S")


class InterpretablePredictor(RecordPredictor):
    """The toolkit expects a text to be embedded once. Ours is read in windows, and for each entity and step.

    So the interpretable layer gives one vector for each word piece, which every reading of it then follows.
    """

    def passages(self, instance: Instance) -> list[Passage]:
        """Returns the texts of `instance`, in the order that their pieces have in a gradient."""
        raise NotImplementedError

    def answer(self, instance: Instance) -> JsonObject:
        """Returns what the labels of `instance` say, if it came from `json_to_labeled_instances`."""
        raise NotImplementedError

    def explain(self, inputs: JsonObject, interpreter: str = "simple-gradient") -> list[JsonObject]:
        """Returns each answer to `inputs`, with every word's share of the saliency that `interpreter` finds.

        A word has its "text", "score", "span", and the index of its "passage", which is its story in a pair.
        """
        found = SaliencyInterpreter.by_name(interpreter)(self).saliency_interpret_from_json(inputs)
        return [
            self.answer(instance) | {"words": self._words(instance, scores[_INPUT])}
            for instance, scores in zip(self.json_to_labeled_instances(inputs), found.values(), strict=True)
        ]

    def tokens(self, instance: Instance) -> list[str]:
        """Returns the text of each word piece of `instance`, to go with its gradients and scores."""
        texts = zip(self.passages(instance), self._pieces(instance), strict=True)
        return [passage.text(span).strip() for passage, pieces in texts for span in pieces.spans]

    def get_gradients(self, instances: list[Instance]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Returns the loss's gradient for each piece of the labelled `instances`, and the model's output.

        The gradients have shape (instances, pieces, embedding). The output has each instance's "tokens".
        """
        gradients, outputs = zip(*map(self._gradient, instances), strict=True)
        padded = pad_sequence(list(gradients), batch_first=True) / len(instances)
        predictions = {"prediction": [output["prediction"][0] for output in outputs]}
        return {_INPUT: padded.cpu().numpy()}, self._model.make_output_human_readable(predictions) | {
            "loss": torch.stack([output["loss"].detach() for output in outputs]).mean(),
            "tokens": list(map(self.tokens, instances)),
        }

    def get_interpretable_layer(self) -> torch.nn.Module:
        return self._piece_layer

    def get_interpretable_text_field_embedder(self) -> torch.nn.Module:
        return self._piece_layer

    @contextmanager
    def capture_model_internals(self, module_regex: str = ".*") -> Iterator[dict]:
        """Records the modules whose path matches `module_regex`, as the toolkit does.

        It adds each module's "path", and the "outputs" of all its calls. The toolkit keeps only the last.
        """
        results: dict[int, JsonObject] = {}

        def keep(index: int, path: str, module: torch.nn.Module, _: Any, output: Any) -> None:
            if index not in results:
                results[index] = {"name": str(module), "path": path, "outputs": []}
            results[index]["output"] = sanitize(output)
            results[index]["outputs"].append(results[index]["output"])

        with ExitStack() as hooks:
            for index, (path, module) in enumerate(self._model.named_modules()):
                if path and re.fullmatch(module_regex, path):
                    hooks.enter_context(module.register_forward_hook(partial(keep, index, path)))
            yield results

    @cached_property
    def _piece_layer(self) -> torch.nn.Module:
        return torch.nn.Identity()

    def _pieces(self, instance: Instance) -> list[Pieces]:
        encoder = self._model.encoder
        return [encoder.transformer.split(encoder.as_read(passage)) for passage in self.passages(instance)]

    def _gradient(self, instance: Instance) -> tuple[Tensor, dict[str, Any]]:
        """Only the embeddings get a gradient, so the weights stay as they are, frozen or not."""
        probe = PieceProbe(self._model.encoder.transformer, self._pieces(instance))
        # The interpreters' hooks change this in place. `SimpleGradient` drops a leading dimension twice.
        embeddings = self._piece_layer(probe.embeddings.clone()[None, None])[0, 0].requires_grad_()
        inputs = move_to_device(Batch([instance]).as_tensor_dict(), self.cuda_device)
        # cuDNN's recurrent layers have gradients only in training mode.
        with torch.enable_grad(), torch.backends.cudnn.flags(enabled=False), probe.replaced_by(embeddings):
            output = self._model(**inputs)
            if "loss" not in output:
                raise ConfigurationError("A gradient needs labels. `json_to_labeled_instances` gives some.")
            (gradient,) = torch.autograd.grad(output["loss"], embeddings, allow_unused=True)
        if gradient is None:
            raise ConfigurationError(
                f"{type(self._model.encoder).__name__} sent no gradient to the words. It must give the "
                "transformer the ids from `transformer.split`, and must not detach what comes back."
            )
        return gradient, output

    def _words(self, instance: Instance, scores: list[float]) -> list[JsonObject]:
        """Adds up the pieces' scores. A piece that covers several words is shared among them."""
        remaining, words = iter(scores), []
        for number, (passage, pieces) in enumerate(
            zip(self.passages(instance), self._pieces(instance), strict=True)
        ):
            totals = {
                index: {Span(index, *word.span()): 0.0 for word in _WORD_OR_MARK.finditer(text)}
                for index, text in self._model.encoder.as_read(passage).segments()
            }
            for piece in pieces.spans:
                own, score = totals[piece.sentence], next(remaining)
                # A piece that is only a space belongs to the word after it.
                later = [word for word in own if word.end > piece.start] or list(own)[-1:]
                covered = [word for word in later if word.start < piece.end] or later[:1]
                for word in covered:
                    own[word] += score / len(covered)
            words += [
                {"text": passage.text(word), "score": score, "passage": number, "span": list(word)}
                for own in totals.values()
                for word, score in own.items()
            ]
        return words

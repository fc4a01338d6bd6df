"""The paper's encoder: the whole paragraph again for every entity and step (CGLI, eq. 1-3)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor
from torch.nn.functional import pad

from cgli_allennlp.modules.step_encoder import BatchingStepEncoder, StepEncoder, StepEncoding
from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import Span

# The question and the special tokens count as padding.
PADDING, PAST, CURRENT, FUTURE = range(4)

_ENTITY = "{entity}"


class _View(NamedTuple):
    """The transformer's input for one entity in one state."""

    ids: tuple[int, ...]
    type_ids: tuple[int, ...]
    timesteps: tuple[int, ...]
    # Where the paragraph's pieces are.
    text: range


class _Views(NamedTuple):
    # For each entity and state.
    views: list[list[_View]]
    # Shape: (states, pieces)
    visible: Tensor
    spans: list[Span]


@StepEncoder.register("timestep_views")
class TimestepViews(BatchingStepEncoder):
    """Reads a question about the entity and then the paragraph, with each sentence's timestep marked.

    # Parameters

    transformer : The pretrained encoder, which the model gives.
    ask_for_entity : If false, there is no question. This is the paper's ablation "no E".
    mark_timesteps : If false, there are no timestep embeddings ("no T").
    see_future : If false, a state's input ends after its own sentence ("no GC").
    question : Its wording, with `{entity}` where the name goes.
    prompt_in_question : Ends the question with the paragraph's prompt. No span is taken from there.
    initial_timestep : How the state before the first sentence marks every sentence: "future" or "current".
    lowercase : Reads the sentences, the names and the prompt in lower case.
    """

    def __init__(
        self,
        transformer: Transformer,
        ask_for_entity: bool = True,
        mark_timesteps: bool = True,
        see_future: bool = True,
        question: str = "where is {entity}",
        prompt_in_question: bool = False,
        initial_timestep: str = "future",
        lowercase: bool = False,
    ) -> None:
        super().__init__(transformer)
        if _ENTITY not in question:
            raise ConfigurationError(f"The question needs {_ENTITY}. For none, set ask_for_entity to false.")
        if initial_timestep not in ("future", "current"):
            raise ConfigurationError('initial_timestep is "future" or "current".')
        self.reads_prompt = prompt_in_question and ask_for_entity
        self.lowercase = lowercase
        self._wording = question
        self._initial_timestep = CURRENT if initial_timestep == "current" else FUTURE
        self._ask_for_entity = ask_for_entity
        self._see_future = see_future
        self.timestep_embedding = None
        if mark_timesteps:
            self.timestep_embedding = torch.nn.Embedding(FUTURE + 1, transformer.embedding_size)
            # The transformer's own scale. torch's default would drown the word embeddings.
            torch.nn.init.normal_(self.timestep_embedding.weight, std=0.02)

    def capacity(self, passage: Passage) -> int:
        return super().capacity(passage) - max(len(self._question(name)) for name in passage.entities)

    def copies(self, passage: Passage) -> int:
        return len(passage.entities) * (len(passage.sentences) + 1)

    def encode_together(self, passages: Sequence[Passage]) -> Iterator[StepEncoding]:
        plans = list(map(self._views, passages))
        # The ablations make many views alike, and those are read once.
        distinct = dict.fromkeys(view for plan in plans for views in plan.views for view in views)
        inputs = [torch.tensor([view.ids, view.type_ids, view.timesteps]).T for view in distinct]
        hidden = dict(zip(distinct, self.transformer.in_batches(self._run, inputs), strict=True))
        for views, visible, spans in plans:
            kept = [[_kept(hidden[view], view.text, len(spans)) for view in states] for states in views]
            # Shape: (entities, states, 1 + pieces, hidden)
            encoded = torch.stack([torch.stack(states) for states in kept])
            yield StepEncoding(encoded[:, :, 0], encoded, pad(visible, (1, 0), value=True), spans)

    def _views(self, passage: Passage) -> _Views:
        ids, spans = self.transformer.split(replace(passage, prompt=""))
        sentences = torch.tensor([span.sentence for span in spans], dtype=torch.long)
        # State t follows sentence t - 1, so for state 0 every sentence is in the future.
        current = torch.arange(-1 if self.needs_initial_state else 0, len(passage.sentences)).unsqueeze(1)
        # Shape: (states, pieces)
        timesteps = CURRENT + (sentences - current).sign()
        visible = (timesteps != FUTURE) | self._see_future
        if self.needs_initial_state:
            timesteps[0] = self._initial_timestep
        if self.timestep_embedding is None:
            timesteps.fill_(PADDING)
        # A view that hides the future ends early.
        marks = [row[is_shown].tolist() for row, is_shown in zip(timesteps, visible, strict=True)]
        prompt = self._prompt(passage)
        questions = [self._question(name) + prompt for name in passage.entities]
        views = [[self._view(question, ids[: len(row)], row) for row in marks] for question in questions]
        return _Views(views, visible, spans)

    def _view(self, question: list[int], text: list[int], timesteps: list[int]) -> _View:
        ids, type_ids, start = self.transformer.pair(question, text)
        marks = [PADDING] * start + timesteps + [PADDING] * (len(ids) - start - len(text))
        return _View(tuple(ids), tuple(type_ids), tuple(marks), range(start, start + len(text)))

    def _question(self, entity: str) -> list[int]:
        question = self._wording.replace(_ENTITY, entity.strip())
        return self.transformer.piece_ids(question) if self._ask_for_entity else []

    def _prompt(self, passage: Passage) -> list[int]:
        """Splits the prompt as `windows_for` does, which has left room for just those pieces."""
        if not (self.reads_prompt and passage.prompt):
            return []
        return self.transformer.split(replace(passage, sentences=())).ids

    def _run(self, inputs: Tensor, mask: Tensor | None) -> Tensor:
        # Shape of each: (views, length)
        ids, type_ids, timesteps = inputs.unbind(-1)
        embeddings = self.transformer.network.get_input_embeddings()(ids)
        if self.timestep_embedding is not None:
            embeddings = embeddings + self.timestep_embedding(timesteps)
        types = self.transformer.type_arguments(type_ids)
        # Shape: (views, length, hidden)
        return self.transformer.network(inputs_embeds=embeddings, attention_mask=mask, **types)[0]


def _kept(hidden: Tensor, text: range, pieces: int) -> Tensor:
    """Keeps [CLS] and the paragraph's pieces, with zeros for those that the view does not show."""
    return pad(torch.cat([hidden[:1], hidden[text.start : text.stop]]), (0, 0, 0, pieces - len(text)))

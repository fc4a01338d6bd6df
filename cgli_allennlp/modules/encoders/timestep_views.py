"""The paper's encoder: the whole paragraph again for every entity and step (CGLI, eq. 1-3)."""

from dataclasses import replace

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor

from cgli_allennlp.modules.step_encoder import StepEncoder, StepEncoding
from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.text.passage import Passage

# The question and the special tokens count as padding.
PADDING, PAST, CURRENT, FUTURE = range(4)

_ENTITY = "{entity}"


@StepEncoder.register("timestep_views")
class TimestepViews(StepEncoder):
    """Reads a question about the entity and then the paragraph, with each sentence's timestep marked.

    # Parameters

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
            size = transformer.network.get_input_embeddings().embedding_dim
            self.timestep_embedding = torch.nn.Embedding(FUTURE + 1, size)
            # The transformer's own scale. torch's default would drown the word embeddings.
            torch.nn.init.normal_(self.timestep_embedding.weight, std=0.02)

    def capacity(self, passage: Passage) -> int:
        return super().capacity(passage) - max(len(self._question(name)) for name in passage.entities)

    def forward(self, passage: Passage) -> StepEncoding:
        pieces, device = self.transformer.split(replace(passage, prompt="")), self.transformer.device
        prompt = self._prompt(passage)
        sentences = torch.tensor([span.sentence for span in pieces.spans], dtype=torch.long, device=device)
        # State t follows sentence t - 1, so for state 0 every sentence is in the future.
        first = -1 if self.needs_initial_state else 0
        current = torch.arange(first, len(passage.sentences), device=device).unsqueeze(1)
        # Shape: (states, pieces)
        timesteps = CURRENT + (sentences - current).sign()
        visible = (timesteps != FUTURE) | self._see_future
        if self.needs_initial_state:
            timesteps[0] = self._initial_timestep
        # Shape: (entities, states, 1 + pieces, hidden)
        encoded = torch.stack(
            [
                self._views(self._question(name) + prompt, pieces.ids, timesteps, visible)
                for name in passage.entities
            ]
        )
        visible = torch.nn.functional.pad(visible, (1, 0), value=True)
        return StepEncoding(encoded[:, :, 0], encoded, visible, pieces.spans)

    def _question(self, entity: str) -> list[int]:
        question = self._wording.replace(_ENTITY, entity.strip())
        return self.transformer.piece_ids(question) if self._ask_for_entity else []

    def _prompt(self, passage: Passage) -> list[int]:
        """Splits the prompt as `windows_for` does, which has left room for just those pieces."""
        if not (self.reads_prompt and passage.prompt):
            return []
        return self.transformer.split(replace(passage, sentences=())).ids

    def _views(self, question: list[int], text: list[int], timesteps: Tensor, visible: Tensor) -> Tensor:
        """Encode one entity's n + 1 views, and keep [CLS] and the paragraph's pieces."""
        whole = self.transformer.pair(question, text)
        first, last = whole.second_start, whole.second_start + len(text)
        # Shape: (states, length). A view that hides the future ends early, and the rest is padding.
        views = [self.transformer.pair(question, text[:shown]).ids for shown in visible.sum(1).tolist()]
        ids = timesteps.new_tensor([view + whole.ids[-1:] * (len(whole.ids) - len(view)) for view in views])
        mask = timesteps.new_tensor([[1] * len(view) + [0] * (len(whole.ids) - len(view)) for view in views])
        # Shape: (states, length, embedding)
        embeddings = self.transformer.network.get_input_embeddings()(ids)
        if self.timestep_embedding is not None:
            marks = torch.full_like(ids, PADDING)
            marks[:, first:last] = timesteps.masked_fill(~visible, PADDING)
            embeddings = embeddings + self.timestep_embedding(marks)
        types = self.transformer.type_arguments(ids.new_tensor(whole.type_ids).expand_as(ids))
        # Shape: (states, length, hidden)
        hidden = self.transformer.network(inputs_embeds=embeddings, attention_mask=mask, **types)[0]
        return torch.cat([hidden[:, :1], hidden[:, first:last]], dim=1)

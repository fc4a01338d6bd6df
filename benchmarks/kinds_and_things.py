"""How often `cgli analyze` tells a text's kind, and how many of the labelled things it tracks.

Run it after `cgli data` for `flow`, `propara` and `trip`. It reads only dev splits.
"""

from pathlib import Path

from cgli_allennlp import Analyzer
from cgli_allennlp.analysis.kinds import DocumentKind
from cgli_allennlp.analysis.pipeline import Pipeline
from cgli_allennlp.analysis.settings import Settings
from cgli_allennlp.documents.reading import from_record
from cgli_allennlp.flow.formats import read_flows
from cgli_allennlp.flow.names import head
from cgli_allennlp.flow.types import MentionKind
from cgli_allennlp.host.environment import data_folder
from cgli_allennlp.propara.formats import read_paragraphs
from cgli_allennlp.trip.formats import read_examples

GUIDES = Path(__file__).parent.parent / "training_configs/flow/model_labelled.dev.jsonl"
STORIES = 60


def main() -> None:
    analyzer, data = Analyzer(find_conflicts=False), data_folder()
    flows = {"protocols": read_flows(f"{data}/flow#protocols.dev"), "guides": read_flows(GUIDES)}
    texts = {
        "instructions": [flow.instructions.sentences for some in flows.values() for flow in some],
        "process": [one.sentences for one in read_paragraphs(data / "propara/grids.v1.dev.tsv")],
        "story": [one.stories[0].sentences for one in read_examples(data / "trip/dev.json")[:STORIES]],
    }
    kinds_alone = Pipeline(analyzer.models, Settings(), dict.fromkeys(DocumentKind, ()))
    for kind, some in texts.items():
        analyses = kinds_alone(from_record({"sentences": list(one)}) for one in some)
        print(f"{kind}: {sum(one.kind == kind for one in analyses)} of {len(some)} are taken for that")
    for name, some in flows.items():
        labelled = found = tracked = 0
        for flow in some:
            text = flow.instructions
            things = {head(text.text(one.span)) for one in flow.mentions if one.kind != MentionKind.RESULT}
            record = {"title": text.title, "supplies": list(text.supplies), "sentences": list(text.sentences)}
            heads = {head(entity.name) for entity in analyzer.analyze(record).entities}
            labelled, found, tracked = (
                labelled + len(things),
                found + len(things & heads),
                tracked + len(heads),
            )
        print(f"{name}: {found} of {labelled} labelled things are tracked, by head word, among {tracked}")


if __name__ == "__main__":
    main()

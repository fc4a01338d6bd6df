"""The speed, memory and download of `cgli analyze` on ordinary recipes, against an earlier commit's.

Each side runs in a process of its own. Run it with `make bench`, after `cgli data flow`.
"""

import json
import os
import resource
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from release import RELEASE, ROOT, unpack_release

RECIPES = 8


def recipes() -> list[str]:
    """Returns dev recipes of evenly spaced lengths, as Markdown."""
    from cgli_allennlp.flow.formats import read_flows
    from cgli_allennlp.host.environment import data_folder

    flows = sorted(read_flows(f"{data_folder()}/flow#recipes.dev"), key=lambda flow: flow.characters)
    step = len(flows) // RECIPES
    return [
        "\n".join(
            [
                f"# {text.title}\n\n## Ingredients\n",
                *(f"- {line}" for line in text.supplies),
                "\n## Directions\n",
                *(f"{number}. {sentence}" for number, sentence in enumerate(text.sentences, 1)),
            ]
        )
        for text in (flow.instructions for flow in flows[step // 2 :: step])
    ]


def measure(texts: list[str]) -> dict[str, float]:
    """Uses only what the release has too."""
    from huggingface_hub import hf_hub_download

    from cgli_allennlp import Analyzer
    from cgli_allennlp.pretrained import model_path

    analyzer = Analyzer()
    analyzer.analyze(texts[0])
    started = time.perf_counter()
    for text in texts:
        analyzer.analyze(text)
    seconds = time.perf_counter() - started
    bases = set()
    for task in analyzer.models._predictors:
        with tarfile.open(model_path(task)) as archive:
            model = json.load(archive.extractfile("config.json"))["model"]
        bases |= {
            (part["name"], part["revision"]) for key, part in model.items() if key.endswith("transformer")
        }
    weights = (hf_hub_download(name, "model.safetensors", revision=revision) for name, revision in bases)
    return {
        "analyses per second": len(texts) / seconds,
        "peak GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9,
        "GB to download": sum(Path(path).stat().st_size for path in weights) / 1e9,
    }


def measured_in(tree: Path | str, texts: list[str]) -> dict[str, float]:
    command, environment = [sys.executable, __file__, "--measure"], os.environ | {"PYTHONPATH": str(tree)}
    output = subprocess.check_output(command, input=json.dumps(texts), text=True, env=environment, cwd=tree)
    return json.loads(output)


def main() -> None:
    texts = recipes()
    with TemporaryDirectory() as folder:
        unpack_release(folder)
        before, now = measured_in(folder, texts), measured_in(ROOT, texts)
    print(f"\n{f'{len(texts)} recipes':24}{RELEASE:>10}{'now':>10}{'ratio':>10}")
    for name in now:
        print(f"{name:24}{before[name]:10.2f}{now[name]:10.2f}{now[name] / before[name]:10.2f}")


if __name__ == "__main__":
    if "--measure" in sys.argv:
        print(json.dumps(measure(json.load(sys.stdin))))
    else:
        main()

import sys

from cgli_allennlp.host.setup.installation import install_spacy_model, install_toolkit


def setup() -> None:
    """Install what pip cannot: AllenNLP without its stale pins, and spaCy's English model."""
    install_toolkit()
    install_spacy_model()
    print("Ready. `cgli doctor` checks the installation.", file=sys.stderr)

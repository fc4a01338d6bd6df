import sys

from cgli_allennlp.cli.doctor import diagnose
from cgli_allennlp.host.setup.installation import SetupError, install_allennlp, install_spacy_model


def setup() -> None:
    """Install what pip cannot, AllenNLP without its stale pins and spaCy's English model, and check them."""
    install_allennlp()
    install_spacy_model()
    print(f"Checking the installation in {sys.prefix}", file=sys.stderr)
    # An image is often built on a machine without the GPU that it will run on.
    for diagnosis in diagnose(check_device=False):
        if not diagnosis.is_ok:
            raise SetupError(f"the installation does not work. {diagnosis.subject}: {diagnosis.detail}")
    print("Ready. Try `cgli init DIR` for sample texts and configs.", file=sys.stderr)

"""ProPara's official metrics. Their quirks are kept, because published figures depend on them."""

from cgli_allennlp.propara.scoring.document import score_documents
from cgli_allennlp.propara.scoring.sentence import score_sentences

__all__ = ["score_documents", "score_sentences"]

"""The names that a document's things and supplies get."""

from cgli_allennlp.analysis.names import merged, supply_names
from cgli_allennlp.documents.reading import from_record
from cgli_allennlp.text.syntax import parse
from cgli_allennlp.text.things import names_of, things_in


def test_aliases_merge_and_different_things_do_not():
    sentences = ["Heat the olive oil and the sesame oil in a soup pan.", "Cover the pan for two minutes."]
    assert names_of(things_in(list(map(parse, sentences)))) == ["olive oil", "sesame oil", "soup pan; pan"]
    supplies = supply_names(
        from_record({"sentences": sentences, "supplies": ["2 tbsp olive oil, warmed", "1 cup of sugar"]}),
        list(map(parse, sentences)),
    )
    assert supplies == ["olive oil"]
    more = ["olive oil; oil", "Pans", "sesame oil; oil", "pan"]
    assert merged(supplies, more) == ["olive oil", "Pans", "sesame oil; oil"]

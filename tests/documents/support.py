from cgli_allennlp.documents.reading import read_documents


def read(folder, name, content):
    """Returns the one document, or failure, of a file with this content."""
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    (document,) = read_documents(folder / name)
    return document


def words(parts):
    return [part.plain.text for part in parts]


def steps(document):
    """Returns each sentence of the steps, after its writer's number if it has one."""
    return [" ".join(filter(None, (step.source.label, step.plain.text))) for step in document.steps]

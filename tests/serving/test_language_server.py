"""`cgli lsp`, with pygls's client over standard input and output."""

import asyncio
import sys
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

TEXT = (
    "1. Pour 2 cups of stock into a jug.\r\n2. Throw away the "
    "stock.\r\n3. Pour 🍲 the stock over the rice.\r\n"
)
PATIENCE = 240


async def session(folder):
    client, published = LanguageClient("test", "1"), asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))
    await client.start_io(str(Path(sys.executable).with_name("cgli")), "lsp")
    await client.initialize_async(
        types.InitializeParams(types.ClientCapabilities(), root_uri=folder.as_uri())
    )
    uri = (folder / "unsaved.md").as_uri()
    document = types.TextDocumentIdentifier(uri)

    def change(version, text):
        changes = [types.TextDocumentContentChangeWholeDocument(text)]
        client.text_document_did_change(
            types.DidChangeTextDocumentParams(types.VersionedTextDocumentIdentifier(version, uri), changes)
        )

    client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "markdown", 1, "Boil the rice."))
    )
    # The first version is being checked by now, and its answer must never arrive.
    await asyncio.sleep(0.5)
    change(2, TEXT)
    found = await published.get()
    (diagnostic,) = found.diagnostics
    assert (found.version, diagnostic.code) == (2, "used-after-gone")
    # The emoji is two UTF-16 units.
    assert diagnostic.range == types.Range(types.Position(2, 15), types.Position(2, 20))
    assert [one.location.range.start for one in diagnostic.related_information] == [types.Position(1, 18)]

    hover = await client.text_document_hover_async(types.HoverParams(document, types.Position(0, 5)))
    assert (
        "Takes: 2 cups of stock" in hover.contents.value and "Its result is in: jug" in hover.contents.value
    )

    context = types.CodeActionContext([diagnostic])
    (action,) = await client.text_document_code_action_async(
        types.CodeActionParams(document, diagnostic.range, context)
    )
    (edit,) = action.edit.changes[uri]
    lines = TEXT.splitlines(keepends=True)
    lines.insert(edit.range.start.line, edit.new_text)
    change(3, "".join(lines))
    found = await published.get()
    assert (found.version, list(found.diagnostics)) == (3, [])

    (folder / "cgli.toml").write_text("selekt = []")
    change(4, TEXT)
    assert "cgli.toml, line 1" in (await published.get()).diagnostics[0].message
    client.text_document_did_close(types.DidCloseTextDocumentParams(document))
    assert not (await published.get()).diagnostics
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()


def test_an_editing_session(bundled_analyzer, tmp_path):
    asyncio.run(asyncio.wait_for(session(tmp_path), PATIENCE))

"""Checks an editor's unsaved text shortly after typing stops, with the models kept loaded."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from cgli_allennlp import __version__
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.checks.discovery import Configs
from cgli_allennlp.checks.other_pages import is_other_page
from cgli_allennlp.checks.selection import Selection
from cgli_allennlp.documents.document import Failure
from cgli_allennlp.documents.reading import documents_in
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.serving.editor_view import EditorView

if TYPE_CHECKING:
    from cgli_allennlp.checks.linter import Linter

_PAUSE_SECONDS = 0.2


class _Server(LanguageServer):
    def __init__(self, start_linter: Callable[[], "Linter"]) -> None:
        super().__init__("cgli", __version__, types.TextDocumentSyncKind.Full)
        self._linter, self._thread = cache(start_linter), ThreadPoolExecutor(1)
        self._checks: dict[str, asyncio.Task[EditorView]] = {}

    def check_soon(self, uri: str) -> None:
        self.forget(uri)
        self._checks[uri] = asyncio.create_task(self._check(uri))

    def forget(self, uri: str) -> None:
        """A check that is cancelled publishes nothing, so no finding is ever for an older text."""
        if check := self._checks.pop(uri, None):
            check.cancel()

    async def view(self, uri: str) -> EditorView | None:
        """Waits for the check of the text as it is now. It returns None if the text changes meanwhile."""
        if check := self._checks.get(uri):
            await asyncio.wait([check])
        return check.result() if check and check is self._checks.get(uri) else None

    async def _check(self, uri: str) -> EditorView:
        document = self.workspace.get_text_document(uri)
        text, version = document.source, document.version
        await asyncio.sleep(_PAUSE_SECONDS)
        found = await asyncio.wrap_future(self._thread.submit(self._analysed, uri, text))
        view = EditorView(uri, text, found, self.workspace.position_codec)
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, view.diagnostics(), version)
        )
        return view

    def _analysed(self, uri: str, text: str) -> Analysis | Failure | None:
        """Returns None for a file that is excluded, or that holds no procedure."""
        root = Path(self.workspace.root_path or Path.cwd())
        path = Path(to_fs_path(uri) or root / "untitled.md")
        try:
            linter, configs = self._linter(), Configs(None)
            if not text.strip() or configs.exclude(path) or is_other_page(path, root):
                return None
            document = next(documents_in(text.encode(errors="replace"), str(path)))
            if isinstance(document, Failure):
                return document
            if document.line is not None:
                return Failure(None, "JSON records are not checked in the editor. Run `cgli check`.")
            return linter.analysis(document, configs.selection(path, Selection())) if document.steps else None
        except InputError as error:
            return Failure(None, str(error))


def create_server(start_linter: Callable[[], "Linter"]) -> LanguageServer:
    server = _Server(start_linter)

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        server.check_soon(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        server.check_soon(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        # The config may have changed meanwhile.
        server.check_soon(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        server.forget(params.text_document.uri)
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        view = await server.view(params.text_document.uri)
        return view.hover(params.position) if view else None

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        view = await server.view(params.text_document.uri)
        return view.silencing_actions(params.range) if view else []

    return server

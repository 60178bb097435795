"""The protocol's requests and notifications, each handed to the module that answers it."""

import asyncio
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from kwdsl.authoring.formatter import formatted
from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.compiler.load.texts import cleaned
from kwdsl_interpreter.errors import Span

from .buffers import Buffers
from .features import navigation
from .features.completion import suggestions
from .features.diagnostics import diagnostics
from .features.hover import hover
from .names.index import Book
from .names.sites import Site
from .workspace import is_rule_file, rulebooks_with

_PAUSE = 0.15
"""Seconds without a change before the rulebook is checked."""
_WATCHED = "**/*.{kw,csv,tsv,txt}"

_Kind = lsp.CompletionItemKind
_KINDS = {
    "keyword": _Kind.Keyword,
    "rule": _Kind.Reference,
    "file": _Kind.File,
    "attribute": _Kind.Property,
    "field": _Kind.Field,
    "word": _Kind.EnumMember,
    "heading": _Kind.EnumMember,
    "table": _Kind.Struct,
    **dict.fromkeys(("kind", "piece", "type"), _Kind.Class),
    **dict.fromkeys(("id", "box", "all", "option", "setting"), _Kind.Constant),
    **dict.fromkeys(("define", "value", "function", "route"), _Kind.Function),
    **dict.fromkeys(("action", "procedure", "event", "phase", "step", "sequence", "general", "deed"), _Kind.Event),
}


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts are sent, since pygls would break lines at characters where an editor does not.
        super().__init__("kwdsl", version("kwdsl"), lsp.TextDocumentSyncKind.Full)
        self._changes = 0
        self._checker: asyncio.Task[None] | None = None
        self._marked: set[str] = set()

    def changed(self) -> None:
        self._changes += 1
        if self._checker is None or self._checker.done():
            self._checker = asyncio.create_task(self._check())

    async def _check(self) -> None:
        """Compiles on another thread, so that requests are still answered. A result for older text is dropped."""
        while True:
            seen = self._changes
            await asyncio.sleep(_PAUSE)
            if seen == self._changes:
                buffers = Buffers(self.workspace)
                found = await asyncio.to_thread(diagnostics, buffers)
                if seen == self._changes:
                    break
        # Open files come last: a client that has their diagnostics has all the others.
        for uri in sorted(self._marked | found.keys(), key=lambda uri: (uri in buffers.versions, uri)):
            params = lsp.PublishDiagnosticsParams(uri, found.get(uri, []), buffers.versions.get(uri))
            self.text_document_publish_diagnostics(params)
        self._marked = {uri for uri, faults in found.items() if faults}


server = Server()


@server.feature(lsp.INITIALIZED)
def _watch_files(params: lsp.InitializedParams) -> None:
    """Sheets are mostly saved by a spreadsheet, and not by the editor."""
    workspace = server.client_capabilities.workspace
    if workspace and workspace.did_change_watched_files and workspace.did_change_watched_files.dynamic_registration:
        options = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(_WATCHED)])
        registration = lsp.Registration("files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(lsp.RegistrationParams([registration]))


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _changed(params: Any) -> None:
    server.changed()


class _Request:
    """A question about one place in a file."""

    def __init__(self, document: lsp.TextDocumentIdentifier, position: lsp.Position) -> None:
        self.buffers = Buffers(server.workspace)
        self.path = self.buffers.path(document.uri)
        self.line, self.column = position.line, self.buffers.column(self.path, position)
        self.rulebooks = rulebooks_with(self.path, self.buffers.rule_files, self.buffers.unsaved)

    def tokens(self) -> Iterator[tuple[Book, Site]]:
        """The token there, in the file's own rulebook and then in each open variant of it."""
        for sources, file in self.rulebooks:
            book = Book(sources)
            if token := book.token_at(file, self.line + 1, self.column + 1):
                yield book, token

    def locations(self, book: Book, spans: Iterable[Span]) -> list[lsp.Location]:
        return [self.buffers.location(Path(book.sources.path(span.file)).resolve(), span) for span in spans]


def _markdown(text: str) -> lsp.MarkupContent | None:
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, text) if text else None


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def _hover(params: lsp.HoverParams) -> lsp.Hover | None:
    request = _Request(params.text_document, params.position)
    for book, token in request.tokens():
        if contents := _markdown(hover(book, token)):
            return lsp.Hover(contents, request.buffers.range(request.path, navigation.span_of(token)))
    return None


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def _definition(params: lsp.DefinitionParams) -> list[lsp.Location]:
    request = _Request(params.text_document, params.position)
    return next((request.locations(book, navigation.definitions(book, token)) for book, token in request.tokens()), [])


@server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
def _references(params: lsp.ReferenceParams) -> list[lsp.Location]:
    request = _Request(params.text_document, params.position)
    found = (
        request.locations(book, navigation.references(book, token, declarations=params.context.include_declaration))
        for book, token in request.tokens()
    )
    return list({(one.uri, str(one.range)): one for locations in found for one in locations}.values())


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["."]))
def _completion(params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    request = _Request(params.text_document, params.position)
    if not is_rule_file(request.path):
        return []
    start, found = suggestions(*request.rulebooks[0], request.line, request.column)
    typed = lsp.Range(*(request.buffers.position(request.path, request.line, at) for at in (start, request.column)))
    return [
        lsp.CompletionItem(
            one.label,
            kind=_KINDS.get(one.sort, _Kind.Variable),
            detail=one.detail or None,
            documentation=_markdown(one.documentation),
            sort_text=f"{rank:05}",
            text_edit=lsp.TextEdit(typed, one.label),
        )
        for rank, one in enumerate(found)
    ]


@server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
def _formatting(params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit] | None:
    """Text that does not parse is left alone. Its diagnostics say why."""
    buffers = Buffers(server.workspace)
    path = buffers.path(params.text_document.uri)
    if path not in buffers.rule_files:
        return None
    text = buffers.unsaved[path]
    try:
        tidy = formatted(cleaned(text, path)).replace("\n", "\r\n" if "\r\n" in text else "\n")
    except RulebookError:
        return None
    return [] if tidy == text else [lsp.TextEdit(buffers.whole(path), tidy)]

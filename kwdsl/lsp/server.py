"""The protocol's requests and notifications, each handed to the module that answers it."""

import asyncio
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from kwdsl.authoring.formatter import formatted
from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.compiler.load.texts import cleaned
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.errors import Span

from .buffers import Buffers
from .features import navigation
from .features.completion import suggestions
from .features.diagnostics import diagnostics
from .features.hover import hover
from .names.index import SymbolIndex
from .names.symbols import OCCASIONS, Category
from .workspace import is_rule_file, rulebooks_with

_PAUSE = 0.15
"""Seconds without a change before the rulebook is checked."""
_WATCHED = "**/*.{kw,csv,tsv,txt,xlsx,ods}"

_Icon = lsp.CompletionItemKind
_ICONS = {
    **dict.fromkeys((Category.KEYWORD, Category.LINE), _Icon.Keyword),
    Category.RULE: _Icon.Reference,
    Category.MECHANIC: _Icon.Module,
    Category.FILE: _Icon.File,
    Category.ATTRIBUTE: _Icon.Property,
    Category.FIELD: _Icon.Field,
    Category.TABLE: _Icon.Struct,
    **dict.fromkeys((Category.WORD, Category.HEADING), _Icon.EnumMember),
    **dict.fromkeys((Category.KIND, Category.PIECE_TYPE, Category.BUILT_IN_TYPE), _Icon.Class),
    **dict.fromkeys((Category.PIECE, Category.BOX, Category.ALL, Category.OPTION, Category.SETTING), _Icon.Constant),
    **dict.fromkeys((Category.DEFINITION, Category.VALUE, Category.FUNCTION, Category.ROUTE), _Icon.Function),
    **dict.fromkeys((*OCCASIONS, Category.GENERAL_OCCASION, Category.DEED), _Icon.Event),
}
_CHANGES = (
    lsp.TEXT_DOCUMENT_DID_OPEN,
    lsp.TEXT_DOCUMENT_DID_CHANGE,
    lsp.TEXT_DOCUMENT_DID_SAVE,
    lsp.TEXT_DOCUMENT_DID_CLOSE,
    lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES,
)


class RulebookServer(LanguageServer):
    """`start_io()` serves one editor until it exits. pygls passes this object to each handler."""

    def __init__(self) -> None:
        # Whole texts are sent, since pygls would break lines at characters where an editor does not.
        super().__init__("kwdsl", version("kwdsl"), lsp.TextDocumentSyncKind.Full)
        self._changes = 0
        self._checker: asyncio.Task[None] | None = None
        self._marked: set[str] = set()
        """The URIs for which the editor is showing diagnostics."""
        self.feature(lsp.INITIALIZED)(_watch_files)
        for notification in _CHANGES:
            self.feature(notification)(_changed)
        self.feature(lsp.TEXT_DOCUMENT_HOVER)(_hover)
        self.feature(lsp.TEXT_DOCUMENT_DEFINITION)(_definition)
        self.feature(lsp.TEXT_DOCUMENT_REFERENCES)(_references)
        self.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=[".", "{"]))(_completion)
        self.feature(lsp.TEXT_DOCUMENT_FORMATTING)(_formatting)

    def changed(self) -> None:
        """Has the open rulebooks checked, once the changes pause."""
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


def _watch_files(server: RulebookServer, params: lsp.InitializedParams) -> None:
    """Asks to be told of changes on disk, since sheets are mostly saved by a spreadsheet and not by the editor."""
    workspace = server.client_capabilities.workspace
    if workspace and workspace.did_change_watched_files and workspace.did_change_watched_files.dynamic_registration:
        options = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(_WATCHED)])
        registration = lsp.Registration("files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(lsp.RegistrationParams([registration]))


def _changed(server: RulebookServer, params: object) -> None:
    server.changed()


class _PositionRequest:
    """A question about one place in a file."""

    def __init__(self, server: RulebookServer, document: lsp.TextDocumentIdentifier, position: lsp.Position) -> None:
        self.buffers = Buffers(server.workspace)
        self.path = self.buffers.path(document.uri)
        self.line, self.column = position.line, self.buffers.column(self.path, position)
        self.rulebooks = rulebooks_with(self.path, self.buffers.rule_files, self.buffers.unsaved)

    def tokens(self) -> Iterator[tuple[SymbolIndex, ast.Token]]:
        """The token there, in the file's own rulebook and then in each open variant of it."""
        for sources, file in self.rulebooks:
            index = SymbolIndex(sources)
            if token := index.token_at(file, self.line + 1, self.column + 1):
                yield index, token

    def locations(self, index: SymbolIndex, spans: Iterable[Span]) -> list[lsp.Location]:
        return [self.buffers.location(Path(index.sources.path(span.file)).resolve(), span) for span in spans]


def _markdown(text: str) -> lsp.MarkupContent | None:
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, text) if text else None


def _hover(server: RulebookServer, params: lsp.HoverParams) -> lsp.Hover | None:
    request = _PositionRequest(server, params.text_document, params.position)
    for index, token in request.tokens():
        if contents := _markdown(hover(index, token)):
            return lsp.Hover(contents, request.buffers.range(request.path, navigation.span_of(index, token)))
    return None


def _definition(server: RulebookServer, params: lsp.DefinitionParams) -> list[lsp.Location]:
    request = _PositionRequest(server, params.text_document, params.position)
    for index, token in request.tokens():
        return request.locations(index, navigation.definitions(index, token))
    return []


def _references(server: RulebookServer, params: lsp.ReferenceParams) -> list[lsp.Location]:
    request = _PositionRequest(server, params.text_document, params.position)
    found = (
        request.locations(index, navigation.references(index, token, declarations=params.context.include_declaration))
        for index, token in request.tokens()
    )
    return list({(one.uri, str(one.range)): one for locations in found for one in locations}.values())


def _completion(server: RulebookServer, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    request = _PositionRequest(server, params.text_document, params.position)
    if not is_rule_file(request.path):
        return []
    start, found = suggestions(*request.rulebooks[0], request.line, request.column)
    typed = lsp.Range(*(request.buffers.position(request.path, request.line, at) for at in (start, request.column)))
    return [
        lsp.CompletionItem(
            one.label,
            kind=_ICONS.get(one.category, _Icon.Variable),
            detail=one.detail or None,
            documentation=_markdown(one.documentation),
            sort_text=f"{rank:05}",
            text_edit=lsp.TextEdit(typed, one.label),
        )
        for rank, one in enumerate(found)
    ]


def _formatting(server: RulebookServer, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit] | None:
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

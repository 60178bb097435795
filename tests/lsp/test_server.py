"""`kwdsl lsp` as an editor meets it: another process, spoken to by pygls's client. `‸` marks the cursor."""

import asyncio
import shutil
import subprocess
import sys
import unicodedata
from itertools import count
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path

ROOT = Path(__file__).parents[2]  # Not from `support`, which compiles every game.
SKIRMISH = ROOT / "examples/skirmish"
COMMAND = (sys.executable, "-c", "import kwdsl.cli; kwdsl.cli.main()", "lsp")
HEADING = f'variant "Mine" of "{SKIRMISH.as_posix()}"\n'
RULE = 'rule H1 "Mine."\n    '
TIME_LIMIT = 60


class Editor:
    def __init__(self, encoding="utf-16"):
        self.loop, self.client = asyncio.new_event_loop(), LanguageClient("test", "1")
        self.codec, self.unit = {"utf-16": ("utf-16-le", 2), "utf-8": ("utf-8", 1)}[encoding]
        self.texts, self.versions, self.serial = {}, {}, count(1)
        self.published, self.registered, self.complaints = {}, [], []
        feature = self.client.feature
        feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.update({params.uri: params}))
        feature(lsp.CLIENT_REGISTER_CAPABILITY)(lambda params: self.registered.extend(params.registrations))
        feature(lsp.WINDOW_SHOW_MESSAGE)(lambda params: self.complaints.append(params.message))
        self.wait(self.client.start_io(*COMMAND))
        capabilities = lsp.ClientCapabilities(
            general=lsp.GeneralClientCapabilities(position_encodings=[encoding]),
            workspace=lsp.WorkspaceClientCapabilities(
                did_change_watched_files=lsp.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True)
            ),
        )
        self.wait(self.client.initialize_async(lsp.InitializeParams(capabilities)))
        self.tell("initialized", lsp.InitializedParams())

    def wait(self, awaitable):
        return self.loop.run_until_complete(asyncio.wait_for(awaitable, TIME_LIMIT))

    def tell(self, method, params):
        async def told():
            getattr(self.client, method)(params)

        self.wait(told())

    def quit(self):
        self.wait(self.client.shutdown_async(None))
        self.tell("exit", None)
        self.wait(self.client.stop())
        self.loop.close()

    def type(self, path, text=None):
        """Opens or changes a buffer, and gives its document and the cursor's position."""
        uri = path if isinstance(path, str) else path.as_uri()
        before, _, after = (path.read_text(encoding="utf-8") if text is None else text).partition("‸")
        version = self.versions[uri] = next(self.serial)
        if uri in self.texts:
            change = lsp.TextDocumentContentChangeWholeDocument(before + after)
            params = lsp.DidChangeTextDocumentParams(lsp.VersionedTextDocumentIdentifier(version, uri), [change])
            self.tell("text_document_did_change", params)
        else:
            item = lsp.TextDocumentItem(uri, "kw", version, before + after)
            self.tell("text_document_did_open", lsp.DidOpenTextDocumentParams(item))
        self.texts[uri] = before + after
        units = len(before.rpartition("\n")[2].encode(self.codec, "surrogatepass")) // self.unit
        return {"text_document": lsp.TextDocumentIdentifier(uri), "position": lsp.Position(before.count("\n"), units)}

    def close(self, uri):
        self.tell("text_document_did_close", lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(uri)))
        del self.texts[uri]

    def until(self, condition):
        async def polled():
            while not condition():
                await asyncio.sleep(0.01)

        self.wait(polled())

    def check(self, path, text=None):
        """A buffer's diagnostics."""
        uri = self.type(path, text)["text_document"].uri
        self.until(lambda: uri in self.published and self.published[uri].version == self.versions[uri])
        return list(self.published[uri].diagnostics)

    def shown_in(self, path):
        return list(self.published[path.as_uri()].diagnostics)

    def covered(self, uri, where):
        """The text in a range, counted as an editor counts."""
        text = self.texts.get(uri) or Path(to_fs_path(uri)).read_text(encoding="utf-8")
        line = text.split("\n")[where.start.line].encode(self.codec)
        return line[where.start.character * self.unit : where.end.character * self.unit].decode(self.codec)

    def places(self, locations):
        """Each as its file's name, its line, and the text that it marks."""
        found = []
        for one in locations:
            path = Path(to_fs_path(one.uri))
            line = (self.texts.get(one.uri) or path.read_text(encoding="utf-8")).split("\n")[one.range.start.line]
            found.append((path.name, line.strip(), self.covered(one.uri, one.range)))
        return found

    def hover(self, path, text):
        found = self.wait(self.client.text_document_hover_async(lsp.HoverParams(**self.type(path, text))))
        return found and found.contents.value

    def definition(self, path, text):
        params = lsp.DefinitionParams(**self.type(path, text))
        return self.places(self.wait(self.client.text_document_definition_async(params)))

    def references(self, path, text, declaration=False):
        params = lsp.ReferenceParams(lsp.ReferenceContext(declaration), **self.type(path, text))
        return self.places(self.wait(self.client.text_document_references_async(params)))

    def completions(self, path, text):
        items = self.wait(self.client.text_document_completion_async(lsp.CompletionParams(**self.type(path, text))))
        return {item.label: item for item in sorted(items, key=lambda item: item.sort_text)}

    def format(self, path, text):
        params = lsp.DocumentFormattingParams(self.type(path, text)["text_document"], lsp.FormattingOptions(4, True))
        return self.wait(self.client.text_document_formatting_async(params))


@pytest.fixture(scope="module")
def running():
    editor = Editor()
    yield editor
    editor.quit()


@pytest.fixture
def editor(running):
    yield running
    for uri in list(running.texts):
        running.close(uri)
    complaints, running.complaints[:] = list(running.complaints), []
    assert complaints == []


@pytest.fixture
def mine(write):
    return write("mine.kw", HEADING)


@pytest.fixture
def game(tmp_path):
    return Path(shutil.copytree(SKIRMISH, tmp_path / "a gäme"))


def errors(diagnostics):
    return [one for one in diagnostics if one.severity == lsp.DiagnosticSeverity.Error]


def marked(path, text):
    """A file's text with the cursor put in."""
    assert text.replace("‸", "") in path.read_text(encoding="utf-8")
    return path.read_text(encoding="utf-8").replace(text.replace("‸", ""), text, 1)


# Diagnostics


def test_a_fault_in_unsaved_text_is_shown_and_then_cleared(editor, mine):
    (fault,) = errors(editor.check(mine, HEADING + RULE + "forbid atack when turn is 1\n"))
    assert editor.covered(mine.as_uri(), fault.range) == "atack"
    assert "atack" in fault.message and "attack" in fault.message.split("\n")[1]
    assert editor.check(mine, HEADING + RULE + "forbid attack when turn is 1\n") == []
    assert mine.read_text() == HEADING


def test_a_warning_is_not_an_error(editor, mine):
    found = editor.check(mine, HEADING + RULE + "forbid attack when turn is 1\nrepeal 6, 7, 8\n")
    assert [one.severity for one in found if "no longer applies" in one.message] == [lsp.DiagnosticSeverity.Warning]


@pytest.mark.parametrize("name", ["more.kw", "examples/deep/more.kw"])
@pytest.mark.parametrize("saved", [True, False])
def test_a_file_in_a_game_folder_is_checked_with_its_game(editor, game, write, name, saved):
    path = write(f"{game.name}/{name}", "") if saved else game / name
    (fault,) = errors(editor.check(path, RULE + "forbid attack when trun is 1\n"))
    assert editor.covered(path.as_uri(), fault.range) == "trun"


@pytest.mark.parametrize("head", ["variant.kw", "night.kw"])
def test_the_files_of_a_variant_folder_see_each_other(editor, write, head):
    first = write(f"night/{head}", HEADING + RULE + "forbid attack when dark\n")
    second = write("night/terms.kw", "")
    assert errors(editor.check(second, "define dark = turn is 1\n")) == []
    assert errors(editor.check(first)) == []
    editor.check(second, "define light = turn is 1\n")
    editor.until(lambda: errors(editor.shown_in(first)))  # Open files are told one after another.
    assert [editor.covered(first.as_uri(), one.range) for one in errors(editor.shown_in(first))] == ["dark"]


def test_variants_that_share_a_folder_are_checked_apart(editor, game, write):
    write(f"{game.name}/other.kw", 'variant "Other" of "."\nnonsense here\n')
    assert editor.check(write(f"{game.name}/mine.kw", 'variant "Mine" of "."\n' + RULE + "forbid attack\n")) == []


@pytest.mark.parametrize("name", ["file", "untitled:Untitled-1"])
def test_a_variant_that_was_never_saved_is_checked(editor, tmp_path, name):
    path = tmp_path / "new.kw" if name == "file" else name
    (fault,) = errors(editor.check(path, HEADING + RULE + "forbid atack\n"))
    assert "atack" in fault.message


def test_a_fault_in_a_sheet_is_shown_there_until_the_sheet_is_saved_again(editor, game):
    sheet, good = game / "units.csv", (game / "units.csv").read_text()
    sheet.write_text(good.replace("red", "rde", 1))
    (pointer,) = editor.check(game / "game.kw")
    (fault,) = editor.shown_in(sheet)
    assert editor.covered(sheet.as_uri(), fault.range) == "rde"
    assert "units.csv" in pointer.message and pointer.related_information[0].location.range == fault.range
    assert "csv" in editor.registered[0].register_options["watchers"][0]["globPattern"]
    sheet.write_text(good)
    event = lsp.FileEvent(sheet.as_uri(), lsp.FileChangeType.Changed)
    editor.tell("workspace_did_change_watched_files", lsp.DidChangeWatchedFilesParams([event]))
    editor.until(lambda: not editor.shown_in(sheet) and not errors(editor.shown_in(game / "game.kw")))


def test_an_unsaved_sheet_is_checked_and_closing_it_clears_its_faults(editor, game):
    sheet = game / "units.csv"
    (fault,) = editor.check(sheet, sheet.read_text().replace("red", "rde", 1))
    assert editor.covered(sheet.as_uri(), fault.range) == "rde"
    editor.close(sheet.as_uri())
    editor.until(lambda: not editor.shown_in(sheet))


def test_a_common_file_is_not_taken_for_a_game(editor):
    path = ROOT / "rulebooks/common/forces.kw"
    assert editor.check(path) == []
    assert len(errors(editor.check(path, "define = 1\n"))) == 1


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\0\1\2‸",
        'variant "Mine" of nowhere‸\n',
        'variant "Mine" of "mine.kw"‸\n',
        HEADING + "define x = " + "(" * 40 + "x.‸",
        HEADING + "define x = " + "not " * 1100 + "x‸",
        HEADING + "define x = y\ndefine y = x.‸z\n",
        HEADING + RULE + "action a like a\n    in a: in a: waive H1 when ‸x\n",
        HEADING + '\t)]}\n  \u2028|‸ "\n rule\n',
        HEADING + "define x = \ud83d ‸y\n",
    ],
    ids=range(10),
)
def test_bad_text_gets_a_diagnostic_and_every_request_an_answer(editor, mine, text):
    for request in (editor.hover, editor.definition, editor.references, editor.completions, editor.format):
        request(mine, text)
    found = errors(editor.check(mine, text))
    assert found and not any("could not be checked" in one.message for one in found)


def test_a_position_beyond_the_text_has_no_answer(editor, mine):
    where = editor.type(mine) | {"position": lsp.Position(99, 99)}
    assert editor.wait(editor.client.text_document_hover_async(lsp.HoverParams(**where))) is None
    assert not editor.wait(editor.client.text_document_completion_async(lsp.CompletionParams(**where)))


# Hover


def test_hover_on_a_name_gives_its_declaration_its_rule_and_what_changes_it(editor, mine):
    text = editor.hover(mine, HEADING + RULE + "add 1 to co‸st when turn is 1\n")
    assert "```kw\nvalue cost(from: hex, to: hex) = 1\n```" in text
    assert "**Rule 4 move**: A company moves once a phase" in text
    assert "- **Rule H1**: Mine." in text.partition("Changed by:")[2]


def test_hover_on_a_reference_gives_that_rule_and_its_exceptions(editor, mine):
    text = editor.hover(mine, HEADING + RULE + "waive 4 str‸eam when turn is 1\n")
    assert text.startswith("**Rule 4 stream**: No company crosses the stream.")
    assert "forbid march when stream between from and to" in text
    assert "Rule 4 ford" in text.partition("Exceptions:")[2]
    assert editor.hover(mine, HEADING + RULE + "waive ‸4\n").count("```kw\nrule 4 ") == 3


@pytest.mark.parametrize(
    ("clause", "shown"),
    [
        ("forbid move when unit is Ab‸le", "side: red"),
        ("forbid march when to is 03‸03", "terrain: woods"),
        ("forbid march when t‸o is woods", "The hex that this step enters."),
        ("forbid attack when dist‸ance(0101, 0102) is 1", "distance(from, to)"),
        ("forbid attack when long_g‸ame", "Play four turns, not two."),
        ("waive ‸7\nrepeal 7", "Repealed at mine/mine.kw:4"),
    ],
)
def test_hover_on_other_things(editor, mine, clause, shown):
    assert shown in editor.hover(mine, HEADING + RULE + clause)


def test_there_is_no_hover_on_a_keyword(editor, mine):
    assert editor.hover(mine, HEADING + RULE + "for‸bid attack\n") is None


# Definitions and references


@pytest.mark.parametrize(
    ("clause", "file", "line", "word"),
    [
        ("forbid att‸ack", "game.kw", "action attack(", "attack"),
        ("stop ‸march", "game.kw", "route march(", "march"),
        ("skip combat‸", "game.kw", 'phase "Combat"', '"Combat"'),
        ("forbid attack when tar‸get is Able", "game.kw", "action attack(", "target"),
        ("forbid attack when target.str‸ength is 1", "game.kw", "strength: number", "strength"),
        ("after attack when res‸ult is held: red wins", "game.kw", "fix result =", "result"),
        ("forbid march when to is wo‸ods", "game.kw", "kind terrain:", "woods"),
        ("allow march despite 4 st‸ream", "game.kw", "rule 4 stream", "4 stream"),
        ("forbid march when st‸ream between from and to", "game.kw", "kind border:", "stream"),
        ("forbid move when any unit in units where un‸it is Able", "mine.kw", "forbid move", "unit"),
        ("forbid move when unit is Yo‸ke", "units.csv", "Yoke,", "Yoke"),
        ("replace value last_‸turn = 3", "game.kw", "value last_turn", "last_turn"),
        ("forbid attack when count of fiel‸ded(red) is (", "game.kw", "define fielded", "fielded"),
        ("forbid attack\nuse common/for‸ces", "forces.kw", "#", ""),
        ("table t\n        | die | loss |\n        | 1 | 2 |\n    define x = t[1, lo‸ss]", "mine.kw", "table t", "t"),
    ],
)
def test_definition(editor, mine, clause, file, line, word):
    ((found_file, found_line, found_word),) = editor.definition(mine, HEADING + RULE + clause + "\n")
    assert (found_file, found_line[: len(line)], found_word) == (file, line, word)


def test_a_replacement_comes_before_what_it_replaces(editor, mine):
    found = editor.definition(mine, HEADING + RULE + "replace value last_turn = 3\n    add 1 to last_‸turn\n")
    assert [line for _, line, _ in found] == ["replace value last_turn = 3", "value last_turn = 2"]


def test_definition_leads_to_a_base_game_and_to_a_sheet(editor, mine, game):
    assert editor.definition(mine, HEADING.replace('of "', 'of "‸'))[0][0] == "game.kw"
    assert editor.definition(game / "game.kw", marked(game / "game.kw", '"units‸.csv"'))[0][0] == "units.csv"


def test_references_put_what_changes_a_name_first(editor, mine):
    found = editor.references(mine, HEADING + RULE + "add 2 to shi‸fts\n")
    assert [line.split()[0] for _, line, _ in found] == ["subtract", "add", "fix", "describe"]
    assert editor.references(mine, HEADING + RULE + "add 2 to shi‸fts\n", True)[0][1] == "in attack: value shifts = 0"


def test_references_keep_apart_things_of_one_name(editor, game):
    path = game / "game.kw"
    found = editor.references(path, marked(path, "kind border: str‸eam"))
    assert [line for _, line, _ in found] == ["forbid march when stream between from and to"]
    found = editor.references(path, marked(path, "define fielded(si‸de)"))
    assert [(line.split()[0], word) for _, line, word in found] == [("define", "side")]


def test_references_to_a_rule_include_those_of_open_variants(editor, game, write):
    editor.type(write("mine.kw", f'variant "Mine" of "{game.name}"\n' + RULE + "waive 4 when turn is 1\n"))
    found = editor.references(game / "game.kw", marked(game / "game.kw", "rule 4 st‸ream"))
    assert [(file, line.split()[0], word) for file, line, word in found] == [
        ("game.kw", "allow", "4 stream"),
        ("game.kw", "expect", "4 stream"),
        ("mine.kw", "waive", "4"),
    ]


# Completion


@pytest.mark.parametrize(
    ("clause", "labels"),
    [
        ("forbid ‸", "attack march move"),
        ("stop ma‸", "march"),
        ("add 1 to ‸", "cost last_turn shifts"),
        ("forbid attack with ‸", "hex unit"),
        ("forbid attack when target.‸", "hex place side start strength"),
        ("forbid attack when count of (force.hex.un‸ is 1", "column row terrain units"),
        ("forbid move when path.‸", "cost end hexes length start"),
        ("forbid march when any x in neighbours(to).units where x.start.‸", "column row terrain units"),
        ("define x = sum of unit.‸", "hex place side start strength"),
        ("state side.morale: number = 1\n    define x = enemy(red).‸", "morale"),
        ("forbid attack when 0101.‸", "column row terrain units"),
        ("procedure rest(unit)\n        set unit.hex.‸", "column row terrain units"),
        ("allow march despite 4 ‸", "ford move stream"),
        ('show hexside as "A" with ‸', "line link stroke"),
        ("forbid attack # a ‸", ""),
        ('ruling "A ‸', ""),
        ("define ‸", ""),
    ],
)
def test_completion_offers_just(editor, mine, clause, labels):
    assert " ".join(sorted(editor.completions(mine, HEADING + RULE + clause + "\n"))) == labels


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("‸", {"rule", "repeal", "example"}, {"when", "turn"}),
        (RULE + "‸", {"forbid", "instead of", "value"}, {"rule", "expect", "turn"}),
        (RULE + "forbid attack ‸", {"when", "unless", "despite"}, {"forbid", "turn"}),
        (RULE + "forbid attack\n        wh‸", {"when"}, {"forbid"}),
        (RULE + "forbid attack when ‸", {"target", "actor", "turn", "fielded", "any"}, {"path", "from", "forbid"}),
        (RULE + "forbid march when ‸", {"from", "to", "unit", "movers"}, {"target"}),
        (RULE + "waive 7 when ‸", {"target"}, {"path"}),
        (RULE + "after ‸", {"combat", "attack", "any"}, {"march", "cost"}),
        (RULE + "after attack\n        ‸", {"roll", "place", "actor"}, {"forbid", "woods"}),
        (RULE + "in attack\n        define x = ‸", {"result", "die"}, {"path"}),
        (RULE + "state x: ‸", {"number", "terrain", "unit", "set of"}, {"turn"}),
        ('show hexside as "A" with stroke thin when ‸', {"from", "stream"}, {"movers"}),
        ('variant "B" of ‸', {"korean-war"}, {"turn"}),
        ('show hexside as "A" with stroke ‸', {"dashed", "thin"}, {"turn", "infantry"}),
        ("while ‸", {"long_game"}, {"target"}),
        ('example "E"\n    using ‸', {"long_game"}, {"turn"}),
        (RULE + "allow march despite ‸", {"4 stream", "5"}, {"H1", "turn"}),
        (RULE + "waive 5, ‸\nrepeal 7", {"4 ford"}, {"7"}),
        (RULE + "forbid attack\nrepeal ‸", {"7"}, {"H1"}),
        (RULE + 'forbid attack\nexample "E"\n    expect illegal "done" because ‸', {"H1", "4 move"}, {"turn"}),
        (
            RULE + "define a = (1 +\n    define b = = 2\n    frobid\n    forbid move when ‸\n    ???",
            {"b", "path"},
            set(),
        ),
        ("define broken = 1 +\n" + RULE + "after attack when\n        if ‸", {"broken", "result"}, {"path"}),
    ],
)
def test_completion_fits_the_place(editor, mine, text, wanted, unwanted):
    assert editor.completions(mine, HEADING + text + "\n").keys() & (wanted | unwanted) == wanted


def test_completion_puts_the_words_of_the_wanted_kind_first(editor, mine):
    found = list(editor.completions(mine, HEADING + RULE + "forbid attack when target.side is ‸"))
    assert found[:2] == ["red", "blue"] and "woods" not in found
    assert list(editor.completions(mine, HEADING + RULE + "forbid march when to is ‸"))[:2] == ["open", "woods"]


def test_completion_finishes_a_keyword_of_several_words(editor, mine):
    assert list(editor.completions(mine, HEADING + RULE + "forbid attack when turn is at ‸"))[:2] == ["least", "most"]


def test_completion_replaces_the_whole_of_a_rule_number_and_shows_its_statement(editor, mine):
    item = editor.completions(mine, HEADING + 'rule 9.12 "Late."\n    forbid attack\n' + RULE + "waive 9.‸")["9.12"]
    assert (editor.covered(mine.as_uri(), item.text_edit.range), item.detail) == ("9.", "Late.")


# Formatting


def test_formatting_replaces_the_whole_text_and_keeps_its_line_ends(editor, mine):
    (edit,) = editor.format(mine, 'rule 1   "A"\r\n  forbid  attack # 🎲')
    assert edit.new_text == 'rule 1 "A"\r\n    forbid attack  # 🎲\r\n'
    assert edit.range == lsp.Range(lsp.Position(0, 0), lsp.Position(1, 21))
    assert not editor.format(mine, edit.new_text)
    assert editor.format(mine, "rule  (") is None


# Positions


def check_positions(editor, path, form):
    def written(text):
        head = '\ufeffvariant "🎲" of "{}"\r\ndefine 인천 = 1\r\ndefine café reads "🎲 é 서울\u200b" = 인천 + '
        return unicodedata.normalize(form, head + text).format(SKIRMISH.as_posix())

    name, slip = (unicodedata.normalize(form, word) for word in ("인천", "부산"))
    (fault,) = errors(editor.check(path, written("부산 + 1\r\n")))
    assert editor.covered(path.as_uri(), fault.range) == slip
    assert "define 인천 = 1" in editor.hover(path, written("‸인천 + turn\r\n"))
    assert "state turn" in editor.hover(path, written("인천 + ‸turn\r\n"))
    assert [word for _, _, word in editor.references(path, written("인‸천\r\n"), True)] == [name] * 3
    item = editor.completions(path, written("인‸\r\n"))["인천"]
    assert editor.covered(path.as_uri(), item.text_edit.range) == unicodedata.normalize(form, "인")


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_positions_after_accents_hangul_and_emoji(editor, mine, form):
    check_positions(editor, mine, form)


def test_positions_for_an_editor_that_counts_bytes(mine):
    editor = Editor("utf-8")
    try:
        check_positions(editor, mine, "NFD")
    finally:
        editor.quit()


def test_other_commands_do_not_import_pygls():
    code = "import sys, kwdsl.cli; print(sorted({'pygls', 'lsprotocol'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"

"""No reply names a folder of the host's."""

import io
import json
import shutil
from pathlib import Path

import pytest
from support import ROOT, SKIRMISH

from kwdsl.service import CALLS, Service
from kwdsl.service.lines import replies
from kwdsl.service.redaction import Redactor

FAULTY = 'rule H "Odd."\n    after move: fix share = 1 / (turn - 1)\n'
ARGUMENTS = {"question": "1 / 0", "word": "0404", "text": "move Able", "action": "move Able to 0404", "force": True}


def test_no_reply_to_a_seat_names_a_folder_whatever_has_gone_wrong(tmp_path, monkeypatch):
    folder, base = tmp_path / "Secret Name" / "games", tmp_path / "Secret Name" / "elsewhere" / "skirmish"
    shutil.copytree(SKIRMISH, base)
    folder.mkdir()
    monkeypatch.chdir(tmp_path)
    service, said = Service(folder.relative_to(tmp_path), trust="all"), []
    variant, heading = folder / "mine.kw", f'variant "Mine" of "{base}"\n'

    def ask(name, **request):
        said.append(next(replies(service, io.BytesIO(json.dumps({"call": name, **request}).encode()))))
        return json.loads(said[-1]).get("result", {})

    def ask_everything():
        ask("catalogue")
        ask("describe", game="mine.kw")
        for seat in (seats["here"], seats["referee"]):
            for name, (_, model, _) in CALLS.items():
                if "seat" in model.model_fields and name not in ("record", "undo", "delete"):
                    given = ARGUMENTS | {"revision": ask("status", seat=seat).get("revision", "")}
                    ask(name, seat=seat, **{key: value for key, value in given.items() if key in model.model_fields})

    variant.write_text(heading + FAULTY)
    seats = ask("create", game="mine.kw", seed=1, players={"red": "bot"})
    service.bots.move_all()
    assert "mine.kw:3:" in ask("status", seat=seats["here"])["halted"]
    ask_everything()
    ask("seats", seat=seats["referee"], players={"red": "here"})
    ask("act", seat=seats["here"], revision=ask("status", seat=seats["here"])["revision"], action="done")
    for text in (
        heading + 'rule M "No."\n    after done: fix share = nonsense\n',
        heading + 'rule M "No."\n    before game: fix share = 1 / 0\n',
        heading + 'extend piece unit from "missing.csv"\n',
        heading + 'rule M "Twice."\nrule M "Twice."\n',
        heading.replace('skirmish"', 'skirmsh"'),
        heading.replace(" of ", " off "),
        f'variant "Mine" of "{variant}"\n',
    ):
        variant.write_text(text)
        ask_everything()
    record = folder / seats["name"]
    for damage in (lambda: record.write_text(record.read_text()[:-99]), record.unlink, record.mkdir):
        damage()
        ask_everything()
    assert {json.loads(reply).get("error") for reply in said} >= {None, "usage", "rulebook", "record"}
    assert [reply for reply in said if any(part in reply for part in ("Secret", str(tmp_path), str(ROOT)))] == []


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("/srv/My Games/a.json: No.", "a.json: No."),
        ("See /opt/other/rules.kw:3.", "See rules.kw:3."),
        (r"C:\Users\ann\games\a.json: No.", "a.json: No."),
        (r'of "D:\My Rules\base"', 'of "base"'),
        ("2014/2 has 3/4, and 1 / 2 / 3 in common/zones.kw", "2014/2 has 3/4, and 1 / 2 / 3 in common/zones.kw"),
    ],
)
def test_a_path_is_cut_to_its_name_and_other_text_is_left(text, shown):
    assert Redactor([Path("/srv/My Games")]).text(text) == shown

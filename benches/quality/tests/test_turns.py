import json
import unittest
from datetime import UTC, datetime
from unittest import mock

from quality import sources
from quality.derive import turns
from quality.tests.repository import Repository

ROOT = "/home/ann/code/shop"
START = 1_700_000_000


def typed(text, **fields):
    return {"type": "user", "message": {"content": text}, **fields}


def used(tool, path):
    part = {"type": "tool_use", "name": tool, "input": {"file_path": f"{ROOT}/{path}"}}
    return {"type": "assistant", "message": {"content": [part]}}


def transcript(records):
    """The records are ten seconds apart, from START + 10."""
    lines = []
    for n, record in enumerate(records, 1):
        time = datetime.fromtimestamp(START + 10 * n, UTC).isoformat()
        lines.append(json.dumps({**record, "uuid": str(n), "sessionId": "one", "cwd": ROOT, "timestamp": time}))
    return "\n".join([*lines, "{cut short"])


class Records(unittest.TestCase):
    def check(self, record, *wanted):
        self.assertEqual(list(turns.happenings(record)), list(wanted))

    def test_a_prompt_loses_what_the_client_added(self):
        self.check(typed("<ide_selection>x</ide_selection> weigh the parcel"), ("prompt", "weigh the parcel"))
        command = "<command-name>/weigh</command-name><command-args>parcel</command-args>"
        self.check(typed(command), ("prompt", "/weigh parcel"))

    def test_only_people_give_prompts(self):
        self.check(typed("weigh the parcel", isSidechain=True))
        self.check(typed("<task-notification>done"))
        self.check(typed([{"type": "tool_result"}, {"type": "text", "text": "output"}]))

    def test_a_subagents_tools_count(self):
        self.check({"type": "progress", "data": {"message": used("Write", "a.py")}}, ("edit", f"{ROOT}/a.py"))

    def test_paths_are_from_the_root(self):
        self.assertEqual(turns.relative(f"{ROOT}/src/a.py", f"{ROOT}/src", {"src/a.py"}), "src/a.py")
        self.assertEqual(turns.relative(f"{ROOT}/.worktrees/fix/a.py", ROOT, {"a.py"}), "a.py")
        self.assertIsNone(turns.relative("/etc/a.py", ROOT, {"a.py"}))


class Turns(unittest.TestCase):
    def derive(self, records):
        repo = Repository(self)
        self.before = repo.commit("Start", {"cart.py": "a", "tax.py": "a"}, time=START)
        head = repo.commit("Answer\n\nEntire-Checkpoint: ab0123456789", {"cart.py": "b"}, time=START + 1000)
        repo.git("switch", "--quiet", "--orphan", "entire/checkpoints/v1")
        # A later checkpoint repeats the records of an earlier one.
        files = {
            "ab/0123456789/0/full.jsonl": transcript(records[:2]),
            "cd/0123456789/0/full.jsonl": transcript(records),
        }
        checkpoints = repo.commit("Checkpoints", files)
        with mock.patch.dict(sources.TURNS, {sources.Pin(repo.name, head): checkpoints}):
            return turns.turns(repo.clones, repo.name)

    def test_a_turn_is_asked_before_its_answer_and_has_only_files_that_were_there(self):
        uses = [used("Read", "tax.py"), used("Edit", "cart.py"), used("Edit", "cart.py"), used("Write", "new.py")]
        first, second = self.derive([typed("weigh the parcel"), *uses, typed("now stamp it")])
        steps = [{"kind": "read", "path": "tax.py"}, {"kind": "edit", "path": "cart.py"}]
        when = {"time": START + 10, "session": "one", "turn": 0, "commit": self.before}
        self.assertEqual(first, {**when, "query": "weigh the parcel", "steps": steps, "files": ["cart.py"]})
        self.assertEqual((second["turn"], second["files"]), (1, []))

    def test_credentials_and_names_are_not_copied(self):
        rows = self.derive([typed("the password is swordfish"), typed("mail /home/ann/list to bob@example.com")])
        self.assertEqual([row["query"] for row in rows], ["mail ~/list to EMAIL"])

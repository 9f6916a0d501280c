import unittest

from quality.derive import commits
from quality.sources import Pin
from quality.tests.repository import Repository


class Recent(unittest.TestCase):
    def setUp(self):
        self.repo = Repository(self)
        self.first = self.repo.commit("Start the whole shop", {"cart.py": "a\nb\nc\n", "CHANGES.md": "a\n"})

    def recent(self, commit, count=10):
        return commits.recent(self.repo.clones, Pin(self.repo.name, commit), count)

    def test_a_commit_is_asked_at_its_parent_for_the_files_that_were_there(self):
        files = {"cart.py": "a\nx\nb\nz\n", "tax.py": "new\n", "CHANGES.md": "b\n"}
        commit = self.repo.commit("Add tax to the cart", files)
        case = {"id": commit, "commit": self.first, "query": "Add tax to the cart", "files": ["cart.py"]}
        self.assertEqual(self.recent(commit), [{**case, "lines": {"cart.py": [[1, 1], [3, 3]]}}])

    def test_chores_and_short_subjects_are_left_out(self):
        self.repo.commit("Bump the version to two", {"cart.py": "1\n"})
        self.assertEqual(self.recent(self.repo.commit("Fix it", {"cart.py": "2\n"})), [])

    def test_the_last_commits_up_to_the_pin_come_oldest_first(self):
        made = [self.repo.commit(f"Set the limit to {n}", {"cart.py": f"{n}\n"}) for n in range(4)]
        self.assertEqual([row["id"] for row in self.recent(made[2], count=2)], made[1:3])

    def test_a_missing_pin_is_an_error(self):
        with self.assertRaisesRegex(SystemExit, "lacks commit"):
            self.recent("1" * 40)

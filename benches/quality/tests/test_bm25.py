import unittest

from quality import bm25
from quality.tests.repository import Repository


def index_of(files):
    index = bm25.Index()
    for path, content in files.items():
        index.add(path, content.encode())
    return index


class Search(unittest.TestCase):
    def test_identifiers_are_split(self):
        self.assertEqual(list(bm25.terms(b"parseHTTPHeader max_age2")), b"parse http header max age 2".split())

    def test_a_rare_word_outweighs_a_common_one(self):
        index = index_of({"a": "cart cart", "b": "cart other", "c": "coupon other", "d": "other other"})
        self.assertEqual(index.search("cart coupon"), ["c", "a", "b"])

    def test_the_shorter_file_wins(self):
        self.assertEqual(index_of({"a": "cart and much else", "b": "cart"}).search("cart"), ["b", "a"])

    def test_paths_count_and_a_glob_narrows(self):
        index = index_of({"src/deep/cart.py": "", "docs/cart.md": ""})
        self.assertEqual(index.search("cart", "src/**"), ["src/deep/cart.py"])

    def test_binary_and_large_files_are_left_out(self):
        self.assertEqual(index_of({"a": "cart\0", "b": "cart" + " " * bm25.MAX_BYTES}).search("cart"), [])

    def test_the_baseline_follows_commits_both_ways(self):
        repo = Repository(self)
        old = repo.commit("One", {"a": "coupon", "b": "coupon", "c": "tax"})
        new = repo.commit("Two", {"a": None, "b": "tax", "d": "coupon"})
        baseline = bm25.Baseline(repo.path)
        found = [baseline.search(commit, "coupon") for commit in (old, new, old)]
        self.assertEqual(found, [["a", "b"], ["d"], ["a", "b"]])

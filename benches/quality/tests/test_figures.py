import math
import unittest

from quality import figures, tables


def span(line, end_line, confidence):
    return {"line": line, "end_line": end_line, "confidence": confidence}


class Ranking(unittest.TestCase):
    def test_the_rank_is_that_of_the_first_right_file(self):
        self.assertEqual(figures.rank(["a", "b", "c"], ["c", "b"]), 2)
        self.assertEqual(figures.rank(["a"], ["b"]), math.inf)

    def test_shares_are_in_per_cent(self):
        self.assertEqual(figures.within([1, 5, 6, math.inf], 5), 50)
        self.assertEqual(figures.within([], 5), 0)

    def test_ndcg(self):
        self.assertEqual(figures.ndcg(["a", "b", "x"], ["b", "a"]), 1)
        self.assertEqual(figures.ndcg(["x", "y", "a"], ["a"]), 0.5)
        self.assertEqual(figures.ndcg([*"0123456789", "a"], ["a"]), 0)

    def test_recall_asks_for_no_more_than_ten_files(self):
        self.assertEqual(figures.recall(["a", "x"], ["a", "b"]), 0.5)
        self.assertEqual(figures.recall(list("abcdefghij"), list("abcdefghijkl")), 1)


class Honesty(unittest.TestCase):
    def test_errors_cancel_within_a_bin(self):
        found = figures.honesty([(0.75, 1)] * 3 + [(0.75, 2)])
        self.assertEqual(found, {"sure_share": 100, "sure_right": 75, "calibration_error": 0, "n": 4})

    def test_errors_do_not_cancel_between_bins(self):
        found = figures.honesty([(1.0, 2), (0.0, 1)])
        self.assertEqual(found, {"sure_share": 50, "sure_right": 0, "calibration_error": 1, "n": 2})


class Reading(unittest.TestCase):
    def test_the_likeliest_span_is_read_first_whatever_its_file(self):
        results = [{"path": "a", "spans": [span(1, 10, 0.5), span(50, 60, 0.1)]}, {"path": "b", **span(1, 5, 0.3)}]
        self.assertEqual(figures.lines_to_read(results, {"a": [[52, 70]]}), 18)

    def test_a_line_is_read_once(self):
        results = [{"path": "a", "spans": [span(1, 10, 0.5), span(5, 20, 0.4)]}]
        self.assertEqual(figures.lines_to_read(results, {"a": [[12, 12]]}), 12)

    def test_a_file_without_lines_reaches_nothing(self):
        self.assertEqual(figures.lines_to_read([{"path": "a", **span(None, None, 0.9)}], {"a": [[1, 1]]}), math.inf)


class Tables(unittest.TestCase):
    def test_the_baseline_has_only_some_figures(self):
        rows = tables.of_suite({"top1": 66.66, "calibration_error": 0.0314, "n": 3}, {"top1": 40}).splitlines()
        self.assertEqual(rows[2:], ["| `top1` | 66.7 | 40.0 |", "| `calibration_error` | 0.031 |  |", "| `n` | 3 |  |"])

    def test_the_name_of_a_fitted_set_may_have_spaces(self):
        rows = tables.of_fit("header\nissues, cold   9 1.0 2.0 3.0 4.0 0.500  -  -  0.100\n").splitlines()
        self.assertEqual(rows[2], "| issues, cold | 9 | 1.0 | 2.0 | 3.0 | 4.0 | 0.500 | - | - | 0.100 |")

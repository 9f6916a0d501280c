import unittest

from quality.patch import changed_lines


def patch(*lines, path="cart.py"):
    return "\n".join([f"diff --git a/{path} b/{path}", f"--- a/{path}", f"+++ b/{path}", *lines, ""])


class ChangedLines(unittest.TestCase):
    def test_replaced_lines_have_their_old_numbers(self):
        text = patch("@@ -10,4 +20,5 @@ def total():", " a", "-b", "-c", "+x", "+y", "+z", " d")
        self.assertEqual(changed_lines(text), {"cart.py": [[11, 12]]})

    def test_an_insertion_is_the_line_above_with_or_without_context(self):
        for hunk in (["@@ -4,2 +4,3 @@", " a", "+x", " b"], ["@@ -4,0 +5 @@", "+x"]):
            self.assertEqual(changed_lines(patch(*hunk)), {"cart.py": [[4, 4]]})

    def test_an_insertion_at_the_top_is_the_first_line(self):
        self.assertEqual(changed_lines(patch("@@ -0,0 +1 @@", "+x")), {"cart.py": [[1, 1]]})

    def test_hunks_and_files_stay_apart(self):
        text = patch("@@ -1 +1 @@", "-a", "+x", "@@ -7,2 +6,0 @@", "-b", "-c")
        text += patch("@@ -3 +3 @@", "-a", "+x", path="tax.py")
        self.assertEqual(changed_lines(text), {"cart.py": [[1, 1], [7, 8]], "tax.py": [[3, 3]]})

    def test_a_new_file_is_left_out(self):
        text = patch("@@ -5 +5 @@", "-a", "+x") + "--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+x\n"
        self.assertEqual(changed_lines(text), {"cart.py": [[5, 5]]})

    def test_a_removed_line_may_look_like_a_header(self):
        text = patch("@@ -1,2 +0,0 @@", "--- a/comment", "-b")
        self.assertEqual(changed_lines(text), {"cart.py": [[1, 2]]})

    def test_the_note_on_a_missing_newline_is_no_line(self):
        text = patch("@@ -2 +2 @@", "-a", "\\ No newline at end of file", "+a")
        self.assertEqual(changed_lines(text), {"cart.py": [[2, 2]]})

    def test_the_tab_after_a_path_with_a_space_is_dropped(self):
        self.assertEqual(list(changed_lines(patch("@@ -1 +1 @@", "-a", "+x", path="my cart.py\t"))), ["my cart.py"])

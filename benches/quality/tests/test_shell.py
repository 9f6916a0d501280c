import unittest

from quality.derive import shell

FILES = {"shop/cart.py", "shop/tax.py"}


class Steps(unittest.TestCase):
    def check(self, command, *wanted):
        with self.subTest(command):
            found = [f"{step['kind']} {step.get('path') or step['text']}" for step in shell.steps(command, FILES)]
            self.assertEqual(found, list(wanted))

    def test_reads(self):
        self.check("nl -ba shop/cart.py | sed -n '1,80p'", "read shop/cart.py")
        self.check("cat /testbed/shop/cart.py; head \\\n ./shop/tax.py", "read shop/cart.py", "read shop/tax.py")
        self.check("cd /testbed/shop && cat cart.py", "read shop/cart.py")
        self.check("grep -n total shop/cart.py", "read shop/cart.py")

    def test_searches(self):
        self.check("grep -rn -A 3 'def total|x' shop", "search def total|x")
        self.check("find . -name 'cart*'", "search cart*")

    def test_edits(self):
        self.check("sed -i 's/a/b/' shop/cart.py", "edit shop/cart.py")
        self.check("cat shop/tax.py >> shop/cart.py", "read shop/tax.py", "edit shop/cart.py")
        self.check("python - <<'EOF'\nopen('shop/cart.py', 'w').write('')\nEOF", "edit shop/cart.py")

    def test_the_body_of_a_here_document_is_not_run(self):
        self.check("cat <<EOF > shop/cart.py\ncat shop/tax.py\nEOF", "edit shop/cart.py")

    def test_what_leaves_no_step(self):
        self.check("pytest | grep FAILED")
        self.check("cat scratch.py > notes.txt")
        self.check("cat 'shop/cart.py")
        self.check("")

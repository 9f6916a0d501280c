import { join } from "node:path";
import { test } from "node:test";
import { EDITORS, Sandbox } from "./sandbox";
import { COMPANION, QUERY, START, TARGET, TARGET_LINE } from "./shop";
import { Terminal } from "./terminal";

test("Emacs finds a file, edits it and teaches the command line", async (t) => {
  const sandbox = new Sandbox(t);
  const setup = ["-l", join(EDITORS, "emacs/brainbox.el"), "-f", "brainbox-mode"];
  const emacs = new Terminal(sandbox, "emacs", "-nw", "-Q", ...setup, START);
  await sandbox.expectEvent("emacs", "read", START);

  emacs.press("M-x");
  emacs.enter("brainbox-find");
  emacs.enter(QUERY);
  await emacs.expect(`default ${TARGET}:${TARGET_LINE}`);
  emacs.press("Enter");
  await emacs.expect("MOST_ATTEMPTS");
  emacs.press("C-e");
  emacs.type(" // edited");
  emacs.press("C-x", "C-s");
  await sandbox.expectLesson("emacs");

  emacs.press("M-x");
  emacs.enter("brainbox-next");
  await emacs.expect(`default ${COMPANION}`);
  emacs.press("Enter");
  await sandbox.expectEvent("emacs", "read", COMPANION);
});

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { EDITORS, eventually, Sandbox } from "./sandbox";
import { COMPANION, QUERY, TARGET, TARGET_LINE } from "./shop";
import { Terminal } from "./terminal";

async function startNeovim(sandbox: Sandbox, configuration = ""): Promise<Terminal> {
  cpSync(join(EDITORS, "nvim"), join(sandbox.home, ".config/nvim/pack/test/start/brainbox"), { recursive: true });
  sandbox.write(join(sandbox.home, ".config/nvim/init.lua"), configuration);
  const neovim = new Terminal(sandbox, "nvim", "orders.unknown");
  await neovim.expect("no known type");
  return neovim;
}

test("Neovim finds a file, edits it and teaches the command line", async (t) => {
  const sandbox = new Sandbox(t);
  assert.doesNotMatch(sandbox.answer(), /^wormhole/);
  const neovim = await startNeovim(sandbox);
  await sandbox.expectEvent("neovim", "read", "orders.unknown");

  neovim.enter(`:Brainbox find ${QUERY}`);
  await neovim.expect(`1: ${TARGET}:${TARGET_LINE}`);
  neovim.enter("1");
  await neovim.expect("MOST_ATTEMPTS");
  await sandbox.expectEvent("neovim", "read", TARGET);
  neovim.type("A // edited");
  neovim.press("C-c");
  neovim.enter(":write");
  await sandbox.expectLesson("neovim");

  neovim.enter(":Brainbox bad");
  await neovim.expect(`noted as wrong for "${QUERY}"`);
  assert.notEqual(sandbox.answer(), `wormhole ${TARGET}`);

  neovim.enter(":Brainbox! next");
  await neovim.expect(`${COMPANION}|1|`);
  await neovim.expect(/next files {2}/);
  neovim.press("Enter");
  await sandbox.expectEvent("neovim", "read", COMPANION);

  neovim.enter(":checkhealth brainbox");
  await neovim.expect(/OK brainbox \d[\s\S]*OK .*shop, attached buffers: 3/);
  neovim.enter(":quitall");
  await eventually("quitting ends the episode", () => sandbox.events("neovim").at(-1)?.kind === "end");
});

test("Neovim says when the program is missing", async (t) => {
  const neovim = await startNeovim(new Sandbox(t), "require('brainbox').setup({ program = 'no-brainbox' })");
  neovim.enter(":Brainbox next");
  await neovim.expect('cannot run "no-brainbox"');
  neovim.enter(":checkhealth brainbox");
  await neovim.expect('ERROR "no-brainbox" was not found');
});

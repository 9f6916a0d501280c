import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { EDITORS, eventually, Sandbox } from "./sandbox";
import { QUERY, TARGET, TARGET_LINE } from "./shop";
import { Terminal } from "./terminal";

const SHELLS: Record<string, [startupFile: string, setup: string]> = {
  bash: [".bashrc", 'eval "$(brainbox completions bash)"'],
  zsh: [".zshrc", 'autoload -U compinit && compinit -u\neval "$(brainbox completions zsh)"'],
  fish: [".config/fish/config.fish", "brainbox completions fish | source"],
};

for (const [name, [startupFile, setup]] of Object.entries(SHELLS)) {
  test(`${name} completes commands and flags`, async (t) => {
    const sandbox = new Sandbox(t);
    sandbox.write(join(sandbox.home, startupFile), `${setup}\necho ready\n`);
    // With this folder missing, fish would start a long job that reads every manual page.
    sandbox.write(join(sandbox.home, ".local/share/fish/generated_completions/none"), "");
    const shell = new Terminal(sandbox, name);
    await shell.expect("ready");
    shell.type("brainbox fin\t--expl\t");
    await shell.expect("brainbox find --explain");
  });
}

test("the manual page describes every command, and man has no complaint", (t) => {
  const sandbox = new Sandbox(t);
  sandbox.write("brainbox.1", sandbox.run("brainbox", "man"));
  assert.equal(sandbox.run("sh", "-c", "man --warnings -l brainbox.1 2>&1 >/dev/null"), "");
  const page = sandbox.run("man", "-l", "brainbox.1");
  const commands = sandbox.run("brainbox", "--help").match(/(?<=^ {2})(?!help)[a-z]+(?= {2})/gm) ?? ["(none)"];
  for (const command of commands) assert.ok(page.includes(`\n   ${command}\n`), command);
  assert.match(page, /--explain/);
});

test("the fzf recipe previews a place, prints the choice and teaches it", async (t) => {
  const sandbox = new Sandbox(t);
  const script = 'echo "picked $("$0" --line)" && cat';
  const fzf = new Terminal(sandbox, "sh", "-c", script, join(EDITORS, "shell/brainbox-fzf"));
  await fzf.expect("brainbox>");
  fzf.type(QUERY);
  await fzf.expect(`brainbox> ${QUERY}`);
  await fzf.expect(`> ${TARGET}:${TARGET_LINE}: `);
  await fzf.expect(`${TARGET_LINE} | export function`);
  assert.doesNotMatch(sandbox.answer(), /^wormhole/);
  fzf.press("Enter");
  await fzf.expect(`picked ${TARGET}:${TARGET_LINE}`);
  await eventually("the choice is learned", () => sandbox.answer() === `wormhole ${TARGET}`);
});

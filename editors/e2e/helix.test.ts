import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { EDITORS, Sandbox } from "./sandbox";
import { COMPANION, QUERY, START } from "./shop";
import { Terminal } from "./terminal";

const SETUP = join(EDITORS, "helix/languages.toml");

function configure(sandbox: Sandbox): void {
  sandbox.write(join(sandbox.home, ".config/helix/languages.toml"), sandbox.read(SETUP));
}

test("Helix finds a file, edits it and teaches the command line", async (t) => {
  const sandbox = new Sandbox(t);
  configure(sandbox);
  const helix = new Terminal(sandbox, "hx", START);
  await sandbox.expectEvent("helix", "open", START);

  helix.type(` S${QUERY}`);
  await helix.expect(/> .*reconnectWebsocket/);
  helix.press("Enter");
  helix.type("A // edited");
  helix.press("Escape");
  await helix.expect(/NOR .*\[\+\]/);
  helix.enter(":write");
  await sandbox.expectLesson("helix");

  helix.type(" a");
  await helix.expect(`Open next file: ${COMPANION}`);
  helix.press("Enter");
  await sandbox.expectEvent("helix", "open", COMPANION);
});

test("the Helix setup keeps each language's own servers", (t) => {
  const sandbox = new Sandbox(t);
  const languages = [...sandbox.read(SETUP).matchAll(/^name = "(.*)"/gm)].map(([, name]) => String(name));
  const servers = (language: string) => {
    const health = stripVTControlCharacters(sandbox.run("hx", "--health", language));
    return health.split("debug adapter")[0]?.match(/(?<=^ {2}. )[\w-]+/gm) ?? [];
  };
  const defaults = languages.map(servers);
  assert.ok(defaults.flat().includes("rust-analyzer"));
  configure(sandbox);
  assert.deepEqual(
    languages.map(servers),
    defaults.map((own) => [...own, "brainbox"]),
  );
});

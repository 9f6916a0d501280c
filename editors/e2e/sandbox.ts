// A throwaway repository and home directory, in which the editors and brainbox run.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import { FILES, HISTORY, QUERY, TARGET, TARGET_LINE } from "./shop";

export const EDITORS = resolve(import.meta.dirname, "..");
const PROGRAM = resolve(EDITORS, "..", process.env.CARGO_TARGET_DIR ?? "target", "debug/brainbox");

interface LogEvent {
  kind: string;
  agent?: string;
  session?: string;
  path?: string;
  line?: number;
}

export class Sandbox {
  readonly top = realpathSync(mkdtempSync(join(tmpdir(), "brainbox-")));
  readonly root = join(this.top, "shop");
  readonly home = join(this.top, "home");
  readonly env = {
    HOME: this.home,
    TMPDIR: this.top,
    LANG: "C.UTF-8",
    BRAINBOX: PROGRAM,
    PATH: `${this.top}/bin:${process.env.PATH}`,
  };
  private readonly cleanUps: (() => unknown)[] = [];

  constructor(test: TestContext) {
    test.after(async () => {
      for (const cleanUp of this.cleanUps) await cleanUp();
      // A language server that is still leaving would start the daemon again.
      await eventually("the language servers exit", () => !this.hasLanguageServer());
      this.run("brainbox", "stop");
      rmSync(this.top, { recursive: true, maxRetries: 5 });
    });
    mkdirSync(this.home);
    this.installProgram();
    for (const [path, text] of Object.entries(FILES)) this.write(path, text);
    this.run("git", "init", "-q");
    this.commit("Start the shop");
    for (const [subject, paths] of HISTORY) {
      for (const path of paths) this.write(path, `${this.read(path)}\n`);
      this.commit(subject);
    }
    this.run("brainbox", "index");
  }

  /** Runs when the test ends, before what was registered earlier. */
  defer(cleanUp: () => unknown): void {
    this.cleanUps.unshift(cleanUp);
  }

  /** Runs a program, which must succeed, at the root. */
  run(program: string, ...args: string[]): string {
    return execFileSync(program, args, { cwd: this.root, env: this.env, encoding: "utf8", stdio: "pipe" });
  }

  which(program: string): string {
    return this.run("sh", "-c", 'command -v "$0"', program).trim();
  }

  /** The path is relative to the root, or absolute. */
  write(path: string, text: string): void {
    mkdirSync(dirname(resolve(this.root, path)), { recursive: true });
    writeFileSync(resolve(this.root, path), text);
  }

  read(path: string): string {
    return readFileSync(resolve(this.root, path), "utf8");
  }

  /** The log's events from one editor. */
  events(agent: string): LogEvent[] {
    const lines = this.run("brainbox", "export").trim().split("\n");
    return lines.map((line): LogEvent => JSON.parse(line)).filter((event) => event.agent === agent);
  }

  async expectEvent(agent: string, kind: string, path: string, line?: number): Promise<void> {
    const matches = (event: LogEvent) => event.kind === kind && event.path === path && (!line || event.line === line);
    await eventually(
      () => `${agent} reports ${kind} ${path}, in ${JSON.stringify(this.events(agent))}`,
      () => this.events(agent).some(matches),
    );
  }

  /** How the command line answers the tests' query: the tier and the first file. */
  answer(): string {
    const answer = JSON.parse(this.run("brainbox", "find", "--json", "--no-learn", QUERY));
    return `${answer.tier} ${answer.results[0].path}`;
  }

  /** Checks that the editor found, opened and edited the target, and that the command line has learned from it. */
  async expectLesson(agent: string): Promise<void> {
    await this.expectEvent(agent, "choice", TARGET);
    await this.expectEvent(agent, "edit", TARGET, TARGET_LINE);
    await eventually("the edit is saved", () => this.read(TARGET).includes("edited"));
    assert.equal(this.answer(), `wormhole ${TARGET}`);
  }

  private commit(subject: string): void {
    this.run("git", "add", "-A");
    this.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", subject);
  }

  /** Puts the program on PATH, behind a script that notes each language server's process id. */
  private installProgram(): void {
    const script = join(this.top, "bin/brainbox");
    this.write(join(this.top, "servers"), "");
    this.write(script, '#!/bin/sh\n[ "$1" != lsp ] || echo $$ >>"$TMPDIR/servers"\nexec "$BRAINBOX" "$@"\n');
    chmodSync(script, 0o755);
  }

  private hasLanguageServer(): boolean {
    const ids = this.read(join(this.top, "servers")).trim().split("\n").join(",");
    return ids !== "" && /^[^Z]/m.test(spawnSync("ps", ["-o", "stat=", "-p", ids], { encoding: "utf8" }).stdout.trim());
  }
}

/** Waits for something that happens in another process, and fails if it never does. */
export async function eventually(
  what: string | (() => string),
  happened: () => boolean | Promise<boolean>,
): Promise<void> {
  const deadline = Date.now() + 30_000;
  while (!(await happened())) {
    if (Date.now() > deadline) assert.fail(`waited in vain until ${typeof what === "string" ? what : what()}`);
    await setTimeout(100);
  }
}

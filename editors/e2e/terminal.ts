// A program in a terminal of its own, driven by keys and judged by its screen.

import { join } from "node:path";
import { eventually, type Sandbox } from "./sandbox";

export class Terminal {
  constructor(
    private readonly sandbox: Sandbox,
    ...command: string[]
  ) {
    sandbox.write(join(sandbox.home, ".tmux.conf"), "set -g remain-on-exit on\nset -s escape-time 0\n");
    this.tmux("new-session", "-d", "-x", "140", "-y", "40", "env", ...command);
    sandbox.defer(() => this.tmux("kill-server"));
  }

  type(text: string): void {
    this.tmux("send-keys", "-l", "--", text);
  }

  /** The keys have tmux's names, such as `Enter` and `C-x`. */
  press(...keys: string[]): void {
    this.tmux("send-keys", ...keys);
  }

  enter(text: string): void {
    this.type(text);
    this.press("Enter");
  }

  async expect(shown: string | RegExp): Promise<void> {
    const screen = () => this.tmux("capture-pane", "-p");
    await eventually(
      () => `the screen shows ${shown}:\n${screen()}`,
      () => (typeof shown === "string" ? screen().includes(shown) : shown.test(screen())),
    );
  }

  private tmux(...args: string[]): string {
    return this.sandbox.run("tmux", "-S", join(this.sandbox.top, "tmux"), ...args);
  }
}

// The `brainbox lsp` process: starting it, talking to it, and showing its state in the status bar.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node";
import * as protocol from "./protocol";

export class Server {
  private readonly hints = new vscode.EventEmitter<protocol.Results>();
  private readonly started = new vscode.EventEmitter<void>();
  private readonly status = vscode.window.createStatusBarItem("brainbox", vscode.StatusBarAlignment.Right);
  private readonly log = vscode.window.createOutputChannel("Brainbox", { log: true });
  private client: LanguageClient | undefined;
  /** Restarts run one after another, so that two never leave two processes. */
  private restarted: Promise<void> = Promise.resolve();

  readonly onHints = this.hints.event;
  readonly onStarted = this.started.event;

  constructor() {
    this.status.name = "Brainbox";
    this.status.show();
  }

  restart(): Promise<void> {
    this.restarted = this.restarted.then(() => this.stop()).then(() => this.start());
    return this.restarted;
  }

  /** The client, started anew if it is not running. There is none when that fails, and the user has been told why. */
  async running(): Promise<LanguageClient | undefined> {
    await this.restarted;
    if (!this.client?.isRunning()) await this.restart();
    return this.client;
  }

  focus(uri: vscode.Uri): void {
    if (uri.scheme === "file" && this.client?.isRunning()) {
      void this.client.sendNotification(protocol.didFocus, { uri: uri.toString() });
    }
  }

  async dispose(): Promise<void> {
    await this.restarted;
    await this.stop();
    vscode.Disposable.from(this.hints, this.started, this.status, this.log).dispose();
  }

  private async start(): Promise<void> {
    const settings = vscode.workspace.getConfiguration("brainbox");
    const command = settings.get<string>("path") || "brainbox";
    this.showState(State.Starting);
    try {
      // The language client's own report of a missing program is a stack trace.
      await promisify(execFile)(command, ["--version"], { timeout: 10_000 });
      const client = this.createClient(command, settings);
      await client.start();
      this.client = client;
      this.started.fire();
    } catch (error) {
      this.showState(State.Stopped);
      void explainFailure(command, error);
    }
  }

  private createClient(command: string, settings: vscode.WorkspaceConfiguration): LanguageClient {
    const client = new LanguageClient(
      "brainbox",
      "Brainbox",
      { command, args: ["lsp"] },
      {
        documentSelector: [{ scheme: "file" }],
        outputChannel: this.log,
        initializationOptions: {
          hints: true,
          workspaceSymbols: settings.get<boolean>("workspaceSymbols"),
          codeLens: settings.get<boolean>("codeLens"),
        },
      },
    );
    client.onNotification(protocol.hints, (results) => this.hints.fire(results));
    client.onDidChangeState(({ newState }) => this.showState(newState));
    return client;
  }

  private async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn(`The server did not stop cleanly: ${error}`));
  }

  private showState(state: State): void {
    const [icon, tooltip, command] =
      state === State.Running
        ? ["search", "Find files with brainbox", "brainbox.find"]
        : state === State.Starting
          ? ["loading~spin", "Brainbox is starting", undefined]
          : ["warning", "Brainbox is not running. Click to start it", "brainbox.restart"];
    Object.assign(this.status, { text: `$(${icon}) Brainbox`, tooltip, command });
  }
}

async function explainFailure(command: string, error: unknown): Promise<void> {
  const missing = error instanceof Error && "code" in error && error.code === "ENOENT";
  const message = missing
    ? `The brainbox program was not found (looked for "${command}"). Install it with "cargo install --path ." in ` +
      "its source folder, or give its full path in the brainbox.path setting."
    : `"${command} lsp" did not start: ${error}`;
  const action = await vscode.window.showErrorMessage(message, "Open Settings", "Try Again");
  if (action === "Open Settings") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "brainbox.path");
  } else if (action === "Try Again") {
    await vscode.commands.executeCommand("brainbox.restart");
  }
}

// Wires the server, the picker and the view to VS Code's commands and events.

import * as vscode from "vscode";
import { NextFiles } from "./next-files";
import { Picker } from "./picker";
import { Server } from "./server";

let server: Server | undefined;
/** While a picker is open the active editor is only its preview, and nobody has turned to that file. */
let openPickers = 0;

export function activate(context: vscode.ExtensionContext): Promise<void> {
  const nextFiles = new NextFiles();
  server = new Server();
  context.subscriptions.push(
    server.onHints((results) => nextFiles.update(results)),
    server.onStarted(reportFocus),
    vscode.window.onDidChangeActiveTextEditor(reportFocus),
    vscode.window.registerTreeDataProvider("brainbox.next", nextFiles),
    vscode.commands.registerCommand("brainbox.find", find),
    vscode.commands.registerCommand("brainbox.restart", () => server?.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("brainbox") && server?.restart()),
  );
  return server.restart();
}

export async function deactivate(): Promise<void> {
  await server?.dispose();
}

async function find(): Promise<void> {
  const client = await server?.running();
  if (!client) return;
  openPickers += 1;
  try {
    await new Picker(client).run();
  } finally {
    openPickers -= 1;
    reportFocus();
  }
}

function reportFocus(): void {
  const editor = vscode.window.activeTextEditor;
  if (editor && openPickers === 0) server?.focus(editor.document.uri);
}

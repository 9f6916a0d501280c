// How a result is opened and described, the same in the picker and in the view.

import * as vscode from "vscode";
import type { Found } from "./protocol";

/** Opens the file with the cursor on the result's first line. */
export async function show(found: Found, options: vscode.TextDocumentShowOptions): Promise<void> {
  const line = found.line === null ? undefined : found.line - 1;
  const selection = line === undefined ? undefined : new vscode.Range(line, 0, line, 0);
  // Unlike showTextDocument, this command also opens images and notebooks.
  await vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(found.uri), { ...options, selection });
}

export function percent(found: Found): string {
  return `${Math.round(found.confidence * 100)}%`;
}

/** Keeps `$(name)` in a path or a line of code from being drawn as an icon. */
export function literal(text: string): string {
  return text.replace(/\$\([\w~-]+\)/g, "\\$&");
}

// How a result is opened and described, the same in the picker and in the view.

import * as vscode from "vscode";
import type { Found } from "./protocol";

/** A result for each of its places. */
export function places(found: Found): Found[] {
  const { uri, path, why, spans } = found;
  return spans?.length ? spans.map((span) => ({ uri, path, why, ...span })) : [found];
}

export function start(found: Found): vscode.Range | undefined {
  return found.line ? new vscode.Range(found.line - 1, 0, found.line - 1, 0) : undefined;
}

/** Opens the file with the cursor on the result's first line. */
export async function show(found: Found, options: vscode.TextDocumentShowOptions): Promise<void> {
  const selection = start(found);
  // Unlike showTextDocument, this command also opens images and notebooks.
  await vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(found.uri), { ...options, selection });
}

export function percent(found: Found): string {
  return found.confidence < 0.01 ? "<1%" : `${Math.round(found.confidence * 100)}%`;
}

/** Keeps `$(name)` in a path or a line of code from being drawn as an icon. */
export function literal(text: string): string {
  return text.replace(/\$\([\w~-]+\)/g, "\\$&");
}

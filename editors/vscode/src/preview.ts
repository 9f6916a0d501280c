// Shows the picker's active result behind it, and puts the editor back as it was afterwards.

import * as vscode from "vscode";
import { show } from "./found";
import type { Found } from "./protocol";

/** Long enough to skip the results that only flash by while the user types. */
const DELAY_MS = 120;

export class Preview {
  private readonly editor = vscode.window.activeTextEditor;
  private readonly selection = this.editor?.selection;
  private readonly openBefore = new Set(tabs().map(uriOf));
  private readonly previewed = new Set<string>();
  private timer: NodeJS.Timeout | undefined;
  private shown: Promise<void> = Promise.resolve();

  show(found: Found): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.previewed.add(normalUri(found));
      // A file that cannot be previewed is no reason to interrupt the search.
      this.shown = show(found, { preview: true, preserveFocus: true }).catch(() => {});
    }, DELAY_MS);
  }

  /** Closes the tabs that only the preview opened. With nothing chosen, returns to where the user was. */
  async end(chosen: Found | undefined): Promise<void> {
    clearTimeout(this.timer);
    await this.shown;
    if (this.previewed.size === 0) return;
    if (chosen) this.previewed.delete(normalUri(chosen));
    const leftOver = tabs().filter((tab) => this.previewed.has(uriOf(tab)) && !this.openBefore.has(uriOf(tab)));
    await vscode.window.tabGroups.close(leftOver.filter((tab) => !tab.isDirty));
    if (!chosen && this.editor) {
      const { document, viewColumn } = this.editor;
      await vscode.window.showTextDocument(document.uri, { viewColumn, selection: this.selection });
    }
  }
}

function tabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

function uriOf({ input }: vscode.Tab): string {
  return input instanceof Object && "uri" in input ? String(input.uri) : "";
}

function normalUri(found: Found): string {
  return vscode.Uri.parse(found.uri).toString();
}

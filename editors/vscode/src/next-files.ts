// The "Next files" view: the server's latest predictions, best first.

import { posix } from "node:path";
import * as vscode from "vscode";
import { percent, start } from "./found";
import type { Found, Results } from "./protocol";

export class NextFiles implements vscode.TreeDataProvider<Found> {
  private readonly changed = new vscode.EventEmitter<void>();
  private files: Found[] = [];

  readonly onDidChangeTreeData = this.changed.event;

  update({ results }: Results): void {
    this.files = results;
    this.changed.fire();
  }

  getChildren(parent?: Found): Found[] {
    return parent ? [] : this.files;
  }

  getTreeItem(found: Found): vscode.TreeItem {
    const uri = vscode.Uri.parse(found.uri);
    const { dir, base } = posix.parse(found.path);
    return {
      label: base,
      resourceUri: uri,
      description: [percent(found), found.symbol, dir].filter(Boolean).join(" · "),
      tooltip: [found.path, ...found.why].join("\n"),
      command: { title: "Open", command: "vscode.open", arguments: [uri, { selection: start(found) }] },
    };
  }
}

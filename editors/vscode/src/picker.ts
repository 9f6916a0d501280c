// The find-as-you-type picker. Typing and previews teach nothing; accepting a result does.

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { literal, percent, places, show } from "./found";
import { Preview } from "./preview";
import * as protocol from "./protocol";

const LIMIT = 20;
const TITLE = "Brainbox";
const GOOD: vscode.QuickInputButton = { iconPath: new vscode.ThemeIcon("thumbsup"), tooltip: "Right for this query" };
const BAD: vscode.QuickInputButton = { iconPath: new vscode.ThemeIcon("thumbsdown"), tooltip: "Wrong for this query" };

interface Item extends vscode.QuickPickItem {
  found: protocol.Found;
}

export class Picker {
  private readonly box = vscode.window.createQuickPick<Item>();
  private readonly preview = new Preview();
  private cancellation = new vscode.CancellationTokenSource();
  private searched: Promise<void> = Promise.resolve();
  private chosen: protocol.Found | undefined;

  constructor(private readonly client: LanguageClient) {
    this.box.title = TITLE;
    this.box.placeholder = "Describe what you are looking for, or type a name";
    // VS Code would move the labels that match the text to the top. The property works but is not in the typings.
    Object.assign(this.box, { sortByLabel: false });
    this.box.onDidChangeValue((query) => {
      this.searched = this.search(query);
    });
    this.box.onDidChangeActive(([item]) => item && this.preview.show(item.found));
    this.box.onDidAccept(() => this.accept());
    this.box.onDidTriggerItemButton(({ item, button }) => this.judge(item.found, button === GOOD ? "good" : "bad"));
  }

  /** Resolves once the picker has closed and the editor shows the choice, or what it showed before. */
  async run(): Promise<void> {
    await new Promise<void>((resolve) => {
      this.box.onDidHide(resolve);
      this.box.show();
    });
    this.cancellation.cancel();
    this.box.dispose();
    await this.preview.end(this.chosen);
    if (this.chosen) await show(this.chosen, { preview: false });
  }

  private async search(query: string): Promise<void> {
    this.cancellation.cancel();
    this.cancellation = new vscode.CancellationTokenSource();
    const { token } = this.cancellation;
    this.box.busy = true;
    const answer = await this.client
      .sendRequest(protocol.find, { query, limit: LIMIT, typing: true }, token)
      .catch((error: Error): protocol.Results => ({ results: [], more: 0, note: error.message }));
    if (token.isCancellationRequested) return;
    this.box.busy = false;
    this.box.items = answer.results.flatMap(places).map(toItem);
    const remark = answer.note ?? (answer.more > 0 ? `the best ${LIMIT} of ${LIMIT + answer.more}` : null);
    this.box.title = remark ? `${TITLE}: ${remark}` : TITLE;
  }

  private async judge({ uri }: protocol.Found, verdict: protocol.Verdict): Promise<void> {
    try {
      await this.client.sendRequest(protocol.feedback, { uri, verdict, query: this.box.value });
      this.searched = this.search(this.box.value);
    } catch (error) {
      this.box.title = `${TITLE}: ${error}`;
    }
  }

  private async accept(): Promise<void> {
    // Enter may come before the answer to the last letter, and the choice belongs to the whole query.
    const outdated = this.box.busy;
    // A search that is cancelled meanwhile gives way to a later one.
    let awaited: Promise<void>;
    do {
      awaited = this.searched;
      await awaited;
    } while (awaited !== this.searched);
    // The window says which item is active only a moment after the list has changed.
    const active = this.box.activeItems.find((item) => this.box.items.includes(item));
    const item = (outdated ? undefined : active) ?? this.box.items[0];
    if (!item) return;
    this.chosen = item.found;
    const { uri, line, endLine } = item.found;
    void this.client.sendNotification(protocol.didChoose, { query: this.box.value, uri, line, endLine });
    this.box.hide();
  }
}

function toItem(found: protocol.Found): Item {
  return {
    found,
    label: literal(found.line ? `${found.path}:${found.line}` : found.path),
    description: literal([percent(found), found.symbol, ...found.why.slice(0, 2)].filter(Boolean).join(" · ")),
    detail: literal(found.preview ?? ""),
    buttons: [GOOD, BAD],
    // A result rarely has the query in its name, and VS Code would hide it for that.
    alwaysShow: true,
  };
}

import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import type { Page } from "playwright-core";
import { startVsCode } from "./code-server";
import { EDITORS, eventually, Sandbox } from "./sandbox";
import { COMPANION, QUERY, START, TARGET } from "./shop";

const SCREENSHOT = process.env.SCREENSHOT ?? join(EDITORS, "../target/vscode.png");

const activeTab = (page: Page, name: string) => page.locator(".tab.active", { hasText: name });
const nextFile = (page: Page, name: string) => page.locator(".customview-tree .monaco-list-row", { hasText: name });
const pickerRows = (page: Page) => page.locator(".quick-input-list .monaco-list-row");

async function search(page: Page, query: string): Promise<void> {
  await page.keyboard.press("Control+Alt+p");
  await page.getByPlaceholder("Describe what you are looking for").waitFor();
  await page.keyboard.type(query);
}

async function expectListed(page: Page, places: string[]): Promise<void> {
  let listed: string[] = [];
  await eventually(
    () => `the picker lists ${places}, not ${listed}`,
    async () => {
      listed = await pickerRows(page).locator(".quick-input-list-row:first-child .label-name").allInnerTexts();
      return isDeepStrictEqual(listed, places);
    },
  );
}

test("VS Code", async (t) => {
  const sandbox = new Sandbox(t);
  const program = join(sandbox.home, "brainbox");
  const page = await startVsCode(sandbox, { "brainbox.path": program });
  // The files in use rank higher in the editor's own session, so the command line has to ask in that one.
  const session = () => sandbox.events("code-server").at(-1)?.session ?? "";
  const ranking = (query: string) =>
    sandbox.run("brainbox", "find", "--typing", "--session", session(), "-l", query).trim().split("\n");
  const places = (query: string) =>
    sandbox.run("brainbox", "find", "--typing", "--session", session(), "--spans", query).match(/^.*?:\d+/gm) ?? [];
  let finished = false;
  sandbox.defer(() => finished || page.screenshot({ path: SCREENSHOT }));

  // The steps build on each other, and share one window because it takes long to start.
  await page.locator(".notification-toast", { hasText: "The brainbox program was not found" }).waitFor();
  symlinkSync(sandbox.which("brainbox"), program);
  await page.locator(".notification-toast").getByRole("button", { name: "Try Again" }).click();
  await page.locator(".statusbar-item .codicon-search").waitFor();

  // Enter comes before the answer, and must wait for it.
  await search(page, START);
  await page.keyboard.press("Enter");
  await sandbox.expectEvent("code-server", "read", START);
  await page.locator(".pane-header", { hasText: "Next files" }).click();
  await nextFile(page, "checkout.ts").waitFor();

  // The picker previews the result. Leaving it restores the editor and teaches nothing.
  const taught = sandbox.events("code-server");
  await search(page, QUERY);
  await expectListed(page, places(QUERY));
  await activeTab(page, "[channel].ts").waitFor();
  const highlightedKeyword = page.locator(".view-line > span > span:not(.mtk1)", { hasText: "const" });
  await highlightedKeyword.first().waitFor();
  await page.screenshot({ path: SCREENSHOT });
  await page.keyboard.press("Escape");
  await activeTab(page, "cart.ts").waitFor();
  assert.equal(await page.locator(".tab").count(), 1);
  assert.deepEqual(sandbox.events("code-server"), taught);

  await search(page, QUERY);
  await page.keyboard.press("Enter");
  await sandbox.expectEvent("code-server", "read", TARGET);
  await page.keyboard.press("End");
  await page.keyboard.type(" // edited");
  await page.keyboard.press("Control+s");
  await sandbox.expectLesson("code-server");

  await nextFile(page, "backoff.ts").click();
  await sandbox.expectEvent("code-server", "read", COMPANION);

  // Left to itself, VS Code would put the result with the query in its name first.
  assert.ok(ranking("total").indexOf("docs/subtotals.md") > 0);
  await search(page, "total");
  await expectListed(page, places("total"));

  await page.keyboard.press("Control+a");
  await page.keyboard.type("prices");
  await expectListed(page, places("prices"));
  assert.notEqual(ranking("prices")[0], "src/checkout.ts");
  const checkout = pickerRows(page).filter({ hasText: "src/checkout.ts" }).first();
  await checkout.hover();
  await checkout.locator(".codicon-thumbsup").click();
  await eventually("the thumb moves its result to the top", () => ranking("prices")[0] === "src/checkout.ts");
  await expectListed(page, places("prices"));
  finished = true;
});

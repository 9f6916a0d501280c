// The page that `brainbox graph` writes, in Chromium.

import assert from "node:assert/strict";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { openPage } from "./browser";
import { Sandbox } from "./sandbox";

type Lesson = [query: string, ...paths: string[]];

/** Teaches the lessons and opens the graph. The test fails if the page loads anything else or has an error. */
async function openGraph(t: TestContext, lessons: Lesson[]): Promise<Page> {
  const sandbox = new Sandbox(t);
  const events = lessons.flatMap(([text, ...paths], session) => {
    for (const path of paths) sandbox.write(path, "\n");
    const acts = [{ kind: "prompt", text }, ...paths.map((path) => ({ kind: "edit", path })), { kind: "end" }];
    return acts.map((act) => JSON.stringify({ session, ...act }));
  });
  sandbox.write(join(sandbox.top, "events"), events.join("\n"));
  sandbox.run("sh", "-c", "brainbox record --stdin <../events && brainbox sleep && brainbox graph -o ../graph.html");

  const page = await openPage(sandbox);
  const url = pathToFileURL(join(sandbox.top, "graph.html")).href;
  const faults: string[] = [];
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  await page.goto(url);
  t.after(() => assert.deepEqual(faults, []));
  return page;
}

const rows = (page: Page): Promise<string[]> => page.locator("#list button span").allTextContents();
const picture = (page: Page): Promise<string> =>
  page.locator("#network").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());

test("2,000 neurons can be searched, opened by cluster, pointed at and moved", async (t) => {
  const lessons = Array.from({ length: 1200 }, (_, n): Lesson => {
    const area = `area${n % 30}`;
    return [`mend widget${n}`, `${area}/part${n}.ts`, `${area}/index.ts`];
  });
  const page = await openGraph(t, lessons);
  assert.match((await page.textContent("#totals")) ?? "", /^2,000 neurons · .* more left out$/);

  await page.getByRole("button", { name: "area7" }).first().click();
  const members = (await rows(page)).filter((label) => label.endsWith(".ts"));
  assert.ok(members.length > 10 && members.every((path) => path.startsWith("area7/")), members.join());

  await page.keyboard.press("/");
  await page.keyboard.type("INDEX area12/");
  assert.deepEqual(await rows(page), ["area12/index.ts"]);
  await page.keyboard.press("Enter");
  assert.equal(await page.textContent("#list h2"), "area12/index.ts");
  assert.ok((await rows(page)).some((label) => label.startsWith("area12/part")));

  // The camera is now on that neighbourhood, so a short sweep from the middle meets a neuron.
  const box = (await page.locator("#focus").boundingBox()) ?? assert.fail("the canvas is not shown");
  let pointed = "";
  for (let step = 0; step < 100 && !pointed; step++) {
    await page.mouse.move(box.x + box.width / 2 + 2 * step, box.y + box.height / 2 + step);
    pointed = (await page.getAttribute("#focus", "title")) ?? "";
  }
  await page.mouse.down();
  await page.mouse.up();
  assert.equal(await page.textContent("#list h2"), pointed);

  await page.keyboard.press("Escape");
  const whole = await picture(page);
  await page.mouse.wheel(0, -400);
  const redrawn = (before: string) => document.querySelector<HTMLCanvasElement>("#network")?.toDataURL() !== before;
  await page.waitForFunction(redrawn, whole);
  await page.getByRole("button", { name: "Show all" }).click();
  assert.ok((await picture(page)) === whole);
});

test("markup in a path or a query stays text", async (t) => {
  const query = "</script><script>console.log('ran')</script> <!-- /* SCRIPT */ widget";
  const path = "<b>odd/<img src=x onerror=console.log('ran')>.ts";
  const page = await openGraph(t, [[query, path]]);
  await page.fill("#search", "widget");
  await page.keyboard.press("Enter");
  assert.equal(await page.textContent("#list h2"), query);
  assert.deepEqual(await rows(page), [path]);
  assert.equal(await page.locator("img, b").count(), 0);
});

// Headless Chromium, which reaches nothing but files and this machine.

import { chromium, type Page } from "playwright-core";
import type { Sandbox } from "./sandbox";

/** An empty page, which closes with the sandbox. */
export async function openPage(sandbox: Sandbox): Promise<Page> {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? sandbox.which("chromium"),
    args: ["--disable-gpu", "--disable-quic"],
    env: sandbox.env,
  });
  sandbox.defer(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1180, height: 640 } });
  page.setDefaultTimeout(30_000);
  await page.route(
    (url) => url.protocol !== "file:" && url.hostname !== "127.0.0.1",
    (route) => route.abort(),
  );
  return page;
}

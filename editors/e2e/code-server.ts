// VS Code with the packaged extension installed, served by code-server and shown in Chromium.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import type { Page } from "playwright-core";
import { openPage } from "./browser";
import { EDITORS, eventually, type Sandbox } from "./sandbox";

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "extensions.autoCheckUpdates": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "typescript.disableAutomaticTypeAcquisition": true,
  "typescript.tsserver.useSyntaxServer": "always",
};

/** The window, open on the sandbox's repository. */
export async function startVsCode(sandbox: Sandbox, settings: Record<string, unknown>): Promise<Page> {
  sandbox.write(join(sandbox.home, "code/User/settings.json"), JSON.stringify({ ...QUIET_SETTINGS, ...settings }));
  const address = await serve(sandbox);
  const page = await openPage(sandbox);
  await page.goto(`${address}?folder=${encodeURIComponent(sandbox.root)}`);
  return page;
}

async function serve(sandbox: Sandbox): Promise<string> {
  const env = {
    ...sandbox.env,
    // code-server runs on the first Node that it finds, and needs the one installed beside it.
    PATH: `${dirname(sandbox.which("code-server"))}:${sandbox.env.PATH}`,
    // An empty gallery keeps it from looking extensions up on the internet.
    EXTENSIONS_GALLERY: "{}",
  };
  const folders = ["--user-data-dir", join(sandbox.home, "code"), "--extensions-dir", join(sandbox.home, "extensions")];
  const install = ["--install-extension", join(EDITORS, "vscode/brainbox.vsix")];
  execFileSync("code-server", [...folders, ...install], { env, stdio: "pipe" });

  const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"];
  const server = spawn("code-server", [...folders, ...quiet, "--auth", "none", "--bind-addr", "127.0.0.1:0"], {
    env,
    stdio: ["ignore", "pipe", "ignore"],
    // A process group of its own, so that one signal reaches all its children.
    detached: true,
  });
  const exited = once(server, "exit");
  sandbox.defer(() => server.pid && server.exitCode === null && process.kill(-server.pid, "SIGKILL") && exited);
  let log = "";
  server.stdout.on("data", (text: Buffer) => {
    log += text;
  });
  const address = () => log.match(/listening on (http:\S+)/)?.[1] ?? "";
  await eventually(
    () => `code-server listens:\n${log}`,
    () => address() !== "",
  );
  return address();
}

#!/usr/bin/env node
// Serves where install.js has not run. `brainbox setup` then gives agents the binary's own path.
const { spawnSync } = require("node:child_process");

const { status, error } = spawnSync(require("./binary.js")(), process.argv.slice(2), { stdio: "inherit" });
if (error) {
  console.error(`brainbox: ${error.message}`);
}
process.exit(status ?? 2);

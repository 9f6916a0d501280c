// Puts the binary in the launcher's place, so that the command starts no Node.
const fs = require("node:fs");
const path = require("node:path");

const binary = require("./binary.js")();

// npm links its commands after this script. Another package manager may already have made one that runs Node.
if (process.env.npm_config_user_agent?.startsWith("npm/")) {
  const command = path.join(__dirname, "brainbox.exe");
  fs.copyFileSync(binary, `${command}.draft`);
  fs.renameSync(`${command}.draft`, command);
}

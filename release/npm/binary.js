const { name, optionalDependencies } = require("./package.json");

/**
 * The path of the binary for this system. It ends the process if there is none.
 * @returns {string}
 */
module.exports = function binary() {
  // Windows on Arm runs x64 programs.
  const platform = `${process.platform}-${process.platform === "win32" ? "x64" : process.arch}`;
  const carrier = `${name}-${platform}`;
  try {
    return require.resolve(`${carrier}/${process.platform === "win32" ? "brainbox.exe" : "brainbox"}`);
  } catch {
    console.error(
      carrier in optionalDependencies
        ? `brainbox: ${carrier} is missing or damaged; install again, with optional dependencies`
        : `brainbox: there is no binary for ${platform}`,
    );
    process.exit(2);
  }
};

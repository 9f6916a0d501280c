-- :checkhealth brainbox

local M = {}

---@param command string[]
---@return boolean ok
---@return string output
local function run(command)
  local result = vim.system(command, { text = true }):wait(10000)
  return result.code == 0, vim.trim(result.code == 0 and result.stdout or result.stderr or "")
end

function M.check()
  vim.health.start("brainbox")
  local program = require("brainbox").options.program --[[@as string]]
  if vim.fn.executable(program) == 0 then
    return vim.health.error(("%q was not found"):format(program), {
      "Install it with `cargo install --path .` in its source folder.",
      "Or give its full path: require('brainbox').setup({ program = '...' })",
    })
  end
  local runs, version = run({ program, "--version" })
  vim.health[runs and "ok" or "error"](("%s (%s)"):format(version, vim.fn.exepath(program)))

  local clients = vim.lsp.get_clients({ name = "brainbox" })
  if #clients == 0 then
    vim.health.info("No server is running. One starts when you enter a file.")
  end
  for _, client in ipairs(clients) do
    local healthy, status = run({ program, "--root", client.root_dir, "status" })
    local buffers = vim.tbl_count(client.attached_buffers)
    vim.health[healthy and "ok" or "warn"](("%s, attached buffers: %d\n%s"):format(client.root_dir, buffers, status))
  end
end

return M

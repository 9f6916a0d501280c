-- The plugin's settings. It works without a call to setup.

local M = {}

---@class brainbox.Options
---@field program? string The brainbox program: a name on PATH, or a full path.
---@field limit? integer How many results to list.
---@field workspace_symbols? boolean Also answer vim.lsp.buf.workspace_symbol().
---@field code_lens? boolean Offer the next files as code lenses.

---@type brainbox.Options
M.options = { program = "brainbox", limit = 10, workspace_symbols = false, code_lens = false }

---@param options? brainbox.Options
function M.setup(options)
  for name, value in pairs(options or {}) do
    if M.options[name] == nil then
      error(("brainbox has no option %q"):format(name), 2)
    end
    vim.validate(name, value, type(M.options[name]))
    M.options[name] = value
  end
end

return M

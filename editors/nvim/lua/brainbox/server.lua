-- Runs one `brainbox lsp` for each repository, attaches buffers to it and tells it where the user is.

local options = require("brainbox").options

local M = {}

---@param buffer integer
---@return boolean
local function is_file(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  return vim.bo[buffer].buftype == "" and vim.startswith(name, "/") and vim.fn.isdirectory(name) == 0
end

---@param buffer integer
---@return string? uri None for a buffer that is not a file.
function M.uri(buffer)
  return is_file(buffer) and vim.uri_from_bufnr(buffer) or nil
end

---The buffer's repository, or else the working directory's.
---@param buffer integer
---@return string
function M.root(buffer)
  local cwd = vim.fn.getcwd()
  return is_file(buffer) and vim.fs.root(buffer, ".git") or vim.fs.root(cwd, ".git") or cwd
end

---The buffer's server, started if need be. There is none when the program is missing.
---@param buffer integer
---@return vim.lsp.Client?
function M.client(buffer)
  if vim.fn.executable(options.program) == 0 then
    return nil
  end
  -- Unlike vim.lsp.enable, this also covers files of no known type.
  local id = vim.lsp.start({
    name = "brainbox",
    cmd = { options.program, "lsp" },
    root_dir = M.root(buffer),
    init_options = { workspaceSymbols = options.workspace_symbols, codeLens = options.code_lens },
  }, { bufnr = buffer, attach = is_file(buffer) })
  return id and vim.lsp.get_client_by_id(id) or nil
end

---Calls `action` once the server has answered `initialize`, and never if it exits first.
---@param client vim.lsp.Client
---@param action fun()
function M.when_ready(client, action)
  if client.initialized then
    action()
  elseif not client:is_stopped() then
    vim.defer_fn(function()
      M.when_ready(client, action)
    end, 20)
  end
end

---@param buffer integer
function M.focus(buffer)
  local uri = M.uri(buffer)
  local client = uri and M.client(buffer)
  if client then
    M.when_ready(client, function()
      M.notify(client, "didFocus", { uri = uri })
    end)
  end
end

---@param client vim.lsp.Client
---@param name string The method's name after `brainbox/`.
---@param params table
function M.notify(client, name, params)
  client:notify("brainbox/" .. name --[[@as any]], params)
end

return M

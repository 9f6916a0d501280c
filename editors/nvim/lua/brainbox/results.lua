-- Shows the server's results, in vim.ui.select or the quickfix list.

local M = {}

---@class brainbox.Found
---@field uri string
---@field path string
---@field line? integer
---@field endLine? integer
---@field symbol? string
---@field confidence number
---@field why string[]
---@field spans? { line: integer, endLine: integer, symbol?: string, confidence: number }[]

---A result for each place in each file.
---@param results brainbox.Found[]
---@return brainbox.Found[]
local function places(results)
  local all = {}
  for _, found in ipairs(results) do
    for _, span in ipairs(found.spans or {}) do
      table.insert(all, vim.tbl_extend("error", { uri = found.uri, path = found.path, why = found.why }, span))
    end
    if #(found.spans or {}) == 0 then
      table.insert(all, found)
    end
  end
  return all
end

---@param found brainbox.Found
---@return string
local function describe(found)
  return ("%d%%  %s"):format(math.floor(found.confidence * 100 + 0.5), found.symbol or found.why[1] or "")
end

---@param found brainbox.Found
local function open(found)
  local buffer = vim.uri_to_bufnr(found.uri)
  vim.bo[buffer].buflisted = true
  vim.cmd("normal! m'")
  vim.cmd.buffer(buffer)
  if found.line then
    vim.fn.cursor(found.line, 1)
    vim.cmd("normal! ^zvzz")
  end
end

---@param title string
---@param results brainbox.Found[]
---@param on_choice? fun(found: brainbox.Found)
function M.select(title, results, on_choice)
  vim.ui.select(places(results), {
    prompt = title,
    kind = "brainbox",
    format_item = function(found)
      return ("%s%s  %s"):format(found.path, found.line and ":" .. found.line or "", describe(found))
    end,
  }, function(found)
    if not found then
      return
    end
    if on_choice then
      on_choice(found)
    end
    open(found)
  end)
end

---@param title string
---@param results brainbox.Found[]
function M.quickfix(title, results)
  local items = vim.tbl_map(function(found)
    return { filename = vim.uri_to_fname(found.uri), lnum = found.line or 1, text = describe(found) }
  end, places(results))
  vim.fn.setqflist({}, " ", { title = title, items = items })
  vim.cmd("botright copen")
end

return M

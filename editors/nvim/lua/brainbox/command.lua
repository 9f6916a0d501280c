-- The subcommands of :Brainbox.

local options = require("brainbox").options
local results = require("brainbox.results")
local server = require("brainbox.server")

local M = {}

---@param message string
---@param level? integer
local function tell(message, level)
  vim.notify("brainbox: " .. message, level or vim.log.levels.WARN)
end

---@param name string The method's name after `brainbox/`.
---@param params table
---@param on_reply fun(reply: any, client: vim.lsp.Client)
local function request(name, params, on_reply)
  local client = server.client(vim.api.nvim_get_current_buf())
  if not client then
    return tell(("cannot run %q; see :checkhealth brainbox"):format(options.program))
  end
  server.when_ready(client, function()
    client:request("brainbox/" .. name --[[@as any]], params, function(failure, reply)
      if failure then
        tell(failure.message)
      else
        on_reply(reply, client)
      end
    end)
  end)
end

---@param title string
---@param answer { results: brainbox.Found[], note?: string }
---@param quickfix boolean
---@param on_choice? fun(found: brainbox.Found)
local function list(title, answer, quickfix, on_choice)
  if #answer.results == 0 then
    return tell(answer.note or "nothing found")
  end
  title = answer.note and ("%s (%s)"):format(title, answer.note) or title
  if quickfix then
    results.quickfix(title, answer.results)
  else
    results.select(title, answer.results, on_choice)
  end
end

---@type table<string, fun(text: string, quickfix: boolean)>
local subcommands = {}

---@type string?
local last_query

function subcommands.find(query, quickfix)
  if query == "" then
    return vim.ui.input({ prompt = "Find: " }, function(typed)
      if typed and typed:find("%S") then
        subcommands.find(typed, quickfix)
      end
    end)
  end
  last_query = query
  request("find", { query = query, limit = options.limit }, function(answer, client)
    list("Brainbox: " .. query, answer, quickfix, function(found)
      server.notify(client, "didChoose", { query = query, uri = found.uri, line = found.line, endLine = found.endLine })
    end)
  end)
end

function subcommands.next(_, quickfix)
  request("next", { uri = server.uri(vim.api.nvim_get_current_buf()), limit = options.limit }, function(answer)
    list("Brainbox: next files", answer, quickfix)
  end)
end

---@param verdict "good"|"bad"
---@param query string
local function give_feedback(verdict, query)
  local uri = server.uri(vim.api.nvim_get_current_buf())
  if not uri then
    return tell("feedback is about the current file, and this buffer is none")
  end
  local about = query ~= "" and query or last_query
  request("feedback", { uri = uri, verdict = verdict, query = about }, function()
    local noted = verdict == "good" and "noted as right" or "noted as wrong"
    tell(about and ("%s for %q"):format(noted, about) or noted, vim.log.levels.INFO)
  end)
end

function subcommands.good(query)
  give_feedback("good", query)
end

function subcommands.bad(query)
  give_feedback("bad", query)
end

---@return string[]
local function names()
  local sorted = vim.tbl_keys(subcommands)
  table.sort(sorted)
  return sorted
end

---@param arguments string
---@param bang boolean
function M.run(arguments, bang)
  local name, text = vim.trim(arguments):match("^(%S*)%s*(.*)$")
  if not subcommands[name] then
    return tell(("%q is not one of %s"):format(name, table.concat(names(), ", ")))
  end
  subcommands[name](text, bang)
end

---@param lead string
---@param line string
---@return string[]
function M.complete(lead, line)
  local in_first_word = line:find("^%S+%s+%S*$") ~= nil
  return vim.tbl_filter(function(name)
    return in_first_word and vim.startswith(name, lead)
  end, names())
end

return M

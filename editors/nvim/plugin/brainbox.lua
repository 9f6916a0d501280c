-- Defines :Brainbox and attaches to file buffers. The modules load on first use.

if vim.g.loaded_brainbox then
  return
end
vim.g.loaded_brainbox = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("brainbox needs Neovim 0.11 or newer", vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command("Brainbox", function(call)
  require("brainbox.command").run(call.args, call.bang)
end, {
  nargs = "+",
  bang = true,
  desc = "Find files with brainbox",
  complete = function(lead, line)
    return require("brainbox.command").complete(lead, line)
  end,
})

---@param buffer integer
local function enter(buffer)
  -- Deferred, because pickers and macros pass through buffers that nobody looks at.
  vim.schedule(function()
    if buffer == vim.api.nvim_get_current_buf() then
      require("brainbox.server").focus(buffer)
    end
  end)
end

vim.api.nvim_create_autocmd({ "BufEnter", "BufFilePost" }, {
  group = vim.api.nvim_create_augroup("brainbox", {}),
  callback = function(event)
    enter(event.buf)
  end,
})

-- A plugin manager may load this file after the first buffer was entered.
if vim.v.vim_did_enter == 1 then
  enter(vim.api.nvim_get_current_buf())
end

-- Runs in a Neovim that is set up as docs/editors.md says, with a profile open whose fourth line pins a model.

local function await(what, has_happened)
  assert(vim.wait(60000, has_happened, 20), "waited in vain for " .. what)
end

local function run()
  await("a diagnostic", function()
    return #vim.diagnostic.get(0) > 0
  end)
  local found = vim.diagnostic.get(0)[1]
  assert(found.code == "pinned-model" and found.lnum == 3, vim.inspect(found))
  assert(found.end_col == #vim.fn.getline(4), vim.inspect(found))
  print(found.message)

  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.isPreferred
    end,
  })
  await("the repair to clear it", function()
    return #vim.diagnostic.get(0) == 0
  end)
  vim.cmd.write()

  vim.fn.writefile({ "[roles.writer]", 'access = "read-only"' }, "rolelint.toml")
  await("a new policy on disk to count", function()
    return vim.tbl_get(vim.diagnostic.get(0), 1, "code") == "read-only-role-can-write"
  end)
  vim.fn.delete("rolelint.toml")
end

local has_passed, why = pcall(run)
print(has_passed and "passed" or why)
vim.cmd(has_passed and "qall!" or "cquit")

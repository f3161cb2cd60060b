-- Markdown gives no column widths, and LaTeX would let a wide table run off the page.

--- In characters, at the size at which tables are set.
local LINE = 92
local GAP = 3
local LONGEST_WORD = 24

--- For each column, the lengths of its longest cell and of its longest word.
local function measure(grid)
  local rows = pandoc.List({}) .. grid.head.rows
  for _, body in ipairs(grid.bodies) do rows:extend(body.body) end
  local columns = {}
  for index in ipairs(grid.colspecs) do
    local column = { cell = 1, word = 1 }
    for _, row in ipairs(rows) do
      local text = pandoc.utils.stringify(row.cells[index].contents)
      column.cell = math.max(column.cell, utf8.len(text))
      for word in text:gmatch('[^ ]+') do
        column.word = math.max(column.word, math.min(utf8.len(word) + 2, LONGEST_WORD))
      end
    end
    column.cell = math.max(column.cell, column.word)
    columns[index] = column
  end
  return columns
end

local function total(columns, length)
  local sum = 0
  for _, column in ipairs(columns) do sum = sum + length(column) end
  return sum
end

--- Every column gets room for its longest word, and the wordy ones share what is left.
function Table(grid)
  local columns = measure(grid)
  local room = LINE - GAP * (#columns - 1)
  local wanted = total(columns, function(column) return column.cell end)
  local needed = total(columns, function(column) return column.word end)

  local function width(column)
    if wanted <= room then return nil end
    if needed >= room then return column.word / needed end
    local function fits(limit)
      return total(columns, function(other)
        return math.max(other.word, math.min(other.cell, limit))
      end)
    end
    local limit = room
    while fits(limit) > room do limit = limit - 1 end
    return math.max(column.word, math.min(column.cell, limit)) / fits(limit)
  end

  local specs = {}
  for index, spec in ipairs(grid.colspecs) do specs[index] = { spec[1], width(columns[index]) } end
  grid.colspecs = specs
  return grid
end

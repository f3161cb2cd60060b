-- Keeps a document's words as words: nothing in them is run as LaTeX, dropped, or lost off the page.
local warn = dofile('/assets/warn.lua')

--- The fonts have no emoji, and in a table these two carry the meaning.
local function without_emoji(text)
  return (text:gsub('✅', '✓'):gsub('❌', '✗'):gsub('\u{FE0F}', ''))
end

local LONGEST_UNBROKEN = 24

--- `text` in pieces made by `make`, between which a line may break.
local function breakable(text, make)
  local pieces = pandoc.Inlines({})
  local piece, length = '', 0
  for _, code in utf8.codes(text) do
    local character = utf8.char(code)
    piece, length = piece .. character, length + 1
    if length >= LONGEST_UNBROKEN or (length > 3 and character:match('[/_,=]')) then
      pieces:extend({ make(piece), pandoc.RawInline('latex', '\\replabbreak{}') })
      piece, length = '', 0
    end
  end
  if piece == '' then pieces:remove() else pieces:insert(make(piece)) end
  return pieces
end

function Str(word)
  local text = without_emoji(word.text)
  if utf8.len(text) <= LONGEST_UNBROKEN then return pandoc.Str(text) end
  return breakable(text, pandoc.Str)
end

function Code(code)
  return breakable(without_emoji(code.text), pandoc.Code)
end

local listings = 0

--- Read from a file of its own, a listing has no line that could end its environment.
function CodeBlock(block)
  listings = listings + 1
  local path = '/render/listing-' .. listings .. '.txt'
  local file = assert(io.open(path, 'w'))
  file:write(without_emoji(block.text), '\n')
  file:close()
  return pandoc.RawBlock('latex', '\\VerbatimInput{' .. path .. '}')
end

--- Pandoc's own parser knows maths and nothing else of TeX; what it passes through keeps a backslash.
local function is_only_maths(formula)
  if formula.text:find('^^', 1, true) or formula.text:find('\\%a*command') then return false end
  local html = pandoc.write(pandoc.Pandoc({ pandoc.Plain(formula) }), 'html', {
    html_math_method = 'mathml',
  })
  local parsed = html:match('<math(.-)<annotation')
  return parsed ~= nil and not parsed:find('\\', 1, true)
end

function Math(formula)
  if is_only_maths(formula) then return nil end
  warn('The formula $' .. formula.text .. '$ is shown as it was typed.')
  return breakable('$' .. formula.text .. '$', pandoc.Code)
end

--- What looks like HTML is most often a placeholder such as <name>, which Pandoc would drop.
local function html_as_text(html)
  if html:match('^<br%s*/?>$') then return pandoc.Inlines({ pandoc.Space() }) end
  return pandoc.Inlines((html:gsub('<!%-%-.-%-%->', '')))
end

function RawInline(raw)
  return html_as_text(raw.text)
end

function RawBlock(raw)
  return pandoc.Para(html_as_text(raw.text))
end

--- A link to a file of the project would lead nowhere from a PDF.
function Link(link)
  if not link.target:match('^https?://[^\\{}^]+$') then return link.content end
end

--- Striking text through takes a package that a small TeX Live lacks.
function Strikeout(struck)
  return pandoc.Inlines('[struck out: ') .. struck.content .. pandoc.Inlines(']')
end

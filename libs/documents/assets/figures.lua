-- Copies each figure to a plain name that LaTeX can read. One that cannot be shown leaves a note.
local warn = dofile('/assets/warn.lua')

local SIGNATURES = { png = '\137PNG', jpg = '\255\216\255', pdf = '%PDF' }

--- A path is taken from the document's folder, or else from the top of the project.
local function read(source)
  local path = source:gsub('%%(%x%x)', function(hex) return string.char(tonumber(hex, 16)) end)
  for _, folder in ipairs({ os.getenv('DOCUMENT_FOLDER'), '/project' }) do
    local file = io.open(folder .. '/' .. path:gsub('^/workspace/', ''), 'rb')
    if file then
      local bytes = file:read('a')
      file:close()
      return bytes
    end
  end
end

--- The figure in a format that XeTeX takes, and that format's extension.
local function usable(bytes)
  for extension, signature in pairs(SIGNATURES) do
    if bytes:sub(1, #signature) == signature then return bytes, extension end
  end
  local converted, pdf = pcall(pandoc.pipe, 'rsvg-convert', { '--format=pdf' }, bytes)
  if converted then return pdf, 'pdf' end
end

local count = 0

local function include(image)
  local bytes, extension = read(image.src), nil
  local fault = bytes and 'is not a PNG, JPEG, PDF or SVG file' or 'is not in the project'
  if bytes then bytes, extension = usable(bytes) end
  if not bytes then
    local note = 'The figure ' .. image.src .. ' ' .. fault .. '.'
    warn(note)
    return pandoc.Emph(pandoc.Inlines('[' .. note .. ']'))
  end
  count = count + 1
  local path = '/render/figure-' .. count .. '.' .. extension
  local file = assert(io.open(path, 'wb'))
  file:write(bytes)
  file:close()
  return pandoc.RawInline('latex', '\\replabimage{' .. path .. '}')
end

--- An image alone in its paragraph is a figure, with its description as the caption.
local function figure(paragraph)
  local image = paragraph.content[1]
  if #paragraph.content ~= 1 or image.t ~= 'Image' then return nil end
  return {
    pandoc.RawBlock('latex', '\\begin{replabfigure}'),
    pandoc.Para({ include(image) }),
    pandoc.Para(image.caption),
    pandoc.RawBlock('latex', '\\end{replabfigure}'),
  }
end

return { { Para = figure }, { Image = include } }

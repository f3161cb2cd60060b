-- The title, date and footer. A first-level heading that opens the document is its title.

local function plain(variable)
  return pandoc.Inlines(os.getenv(variable))
end

function Pandoc(document)
  local blocks = document.blocks
  local title = plain('DOCUMENT_NAME')
  if blocks[1] and blocks[1].t == 'Header' and blocks[1].level == 1 then
    title = blocks:remove(1).content
  end
  local body = pandoc.walk_block(pandoc.Div(blocks), {
    Header = function(heading)
      heading.level = math.max(1, math.min(heading.level - 1, 3))
      return heading
    end,
  })
  return pandoc.Pandoc(body.content, {
    title = title,
    date = plain('DOCUMENT_DATE'),
    footer = plain('DOCUMENT_FOOTER'),
  })
end

-- Tells the lab of something that the PDF lacks or shows differently from its source.
return function(sentence)
  local file = assert(io.open('/render/warnings.txt', 'a'))
  file:write('replab warning: ', (sentence:gsub('%s+', ' ')), '\n')
  file:close()
end

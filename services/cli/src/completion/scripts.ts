import type { Shell } from '../commands/completion.ts';
import { FILES } from './candidates.ts';

/** Each asks `replab complete` at every Tab, and so names no command. None evaluates what was typed. */
export const SCRIPTS: Record<Shell, string> = {
  bash: `_replab() {
  local words=() word line glue=
  # Bash cuts words at = and :, and replaces only the last piece.
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD}"; do
    if [[ \${#words[@]} -gt 0 && ($glue || $word == [=:]) ]]; then
      words[\${#words[@]} - 1]+=$word
    else
      words+=("$word")
    fi
    [[ $word == [=:] ]] && glue=yes || glue=
  done
  COMPREPLY=()
  while IFS=$'\\t' read -r line _; do
    [[ $line == ${FILES} ]] && return
    COMPREPLY+=("\${line##*=}")
  done < <("\${1/#\\~/$HOME}" complete -- "\${words[@]}" 2>/dev/null)
  compopt +o default 2>/dev/null
}
complete -o default -F _replab replab`,

  zsh: `#compdef replab
_replab() {
  local -a lines
  lines=(\${(f)"$(\${~words[1]} complete -- "\${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  if [[ $lines == ${FILES} ]]; then
    compset -P '--*='
    _files
  else
    lines=("\${(@)lines/$'\\t'/:}")
    _describe replab lines
  fi
}
# As a file on $fpath, this is the function's first call.
if [[ $funcstack[1] == _replab ]]; then _replab; else compdef _replab replab; fi`,

  fish: `function __replab_complete
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l word (commandline --current-token --cut-at-cursor)
    set -l lines (replab complete -- $words[2..] "$word" 2>/dev/null)
    if test "$lines" = ${FILES}
        # Fish completes the words of a command that it does not know as files.
        complete --do-complete "__replab_files $word"
    else
        string join \\n -- $lines
    end
end
complete --command replab --no-files --arguments '(__replab_complete)'`,
};

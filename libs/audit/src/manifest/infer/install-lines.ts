import type { Block } from '@replab/contracts';
import { addCondaArguments } from './conda.ts';
import type { Findings } from './findings.ts';
import { addPipArguments, wordsOf } from './requirements.ts';

const MAX_LINE_LENGTH = 10_000;
const INSTALL =
  /^(?:sudo )?(?:\w+=\S* )*(?:(?:\S+ -m |uv )?(?:\S*\/)?(?<pip>pip[\d.]*)|conda|mamba|micromamba)(?: -\S+)* install (?<rest>.*)/;

/** The shell commands of a block, each with its line in the paper. */
export function shellCommandsOf({
  language,
  code,
  codeLine,
}: Block): { command: string; line: number }[] {
  if (language !== 'shell' && language !== 'python') return [];
  const isShell = language === 'shell' || /^\s*%%(bash|sh)\b/.test(code);
  const commands: { command: string; line: number }[] = [];
  const lines = code.split('\n').entries();
  for (const [index, first] of lines) {
    let text = first;
    while (text.endsWith('\\')) text = `${text.slice(0, -1)} ${lines.next().value?.[1] ?? ''}`;
    // IPython takes a bare `pip install` for `%pip install`.
    if (!isShell && !/^\s*([!%]|(pip|conda) install )/.test(text)) continue;
    const plain = text
      .slice(0, MAX_LINE_LENGTH)
      .replace(/\s+/g, ' ')
      .replace(/^ ?([!%]|\$ )/, '')
      .replace(/(^| )#.*/, '');
    for (const command of plain.match(/(?:"[^"]*"|'[^']*'|[^;&|"'])+/g) ?? []) {
      commands.push({ command: command.trim(), line: codeLine + index });
    }
  }
  return commands;
}

export function readInstallLines(found: Findings, block: Block): void {
  for (const { command, line } of shellCommandsOf(block)) {
    const groups = INSTALL.exec(command)?.groups;
    if (!groups) continue;
    // A redirection ends the arguments, but "numpy >= 1.2" is meant as one of them.
    const rest = (groups['rest'] ?? '')
      .replace(/ ([<>=!~]=) ?(?=\d)/g, '$1')
      .replace(/ \d?>.*/, '');
    if (groups['pip']) addPipArguments(found, wordsOf(rest), '', `Line ${line}`);
    else addCondaArguments(found, wordsOf(rest), `Line ${line}`);
  }
}

// npm run test:package. Each shell is typed at on a terminal, which `script` provides.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { folderWith } from '../support/folders.ts';
import { REPOSITORY } from '../support/installed.ts';
import { until } from '../support/lab.ts';
import { locate, skipping } from '../support/machine.ts';

/** What is typed, and the words that it becomes. */
const LINES = {
  'sta\tsm\t--wa\t': 'status smith-2024 --watch',
  'bench ru\tpap\t--level=ha\t': 'bench run paper.md --level=hard',
  'init --scope "Table 2" --paper pap\t--involvement au\t':
    'init --scope Table 2 --paper paper.md --involvement autonomous',
  'init --paper=pap\t': 'init --paper=paper.md',
  'fork --agent command:a sm\t': 'fork --agent command:a smith-2024',
  'status pap\t': 'status pap',
};
/** The real command completes. Any other use only records its words. */
const REPLAB = `#!/bin/sh
case $1 in complet*) exec "${REPOSITORY}/services/cli/bin/replab.js" "$@" ;; esac
echo "$*" > "$HOME/draft" && mv "$HOME/draft" "$HOME/typed"`;
const COMPINIT = 'autoload -U compinit && compinit -u';

describe.each([
  ['bash', 'bash --norc', 'source <(replab completion bash)'],
  ['zsh', 'zsh -f', `${COMPINIT}; source <(replab completion zsh)`],
  ['zsh', 'zsh -f', `replab completion zsh > bin/_replab; fpath+=(~/bin); ${COMPINIT}`],
  ['fish', 'fish --no-config', 'replab completion fish | source'],
])('%s, as `%s` and after `%s`', (name, shell, setUp) => {
  const absent = skipping(name, locate(name) ? undefined : `${name} is not installed`);

  it.skipIf(absent)('completes commands, flags, choices, names and files', async () => {
    const HOME = folderWith({
      'bin/replab': { executable: REPLAB },
      'replab/projects/smith-2024/a': '',
      'paper.md': '',
    });
    const env = { HOME, PATH: `${HOME}/bin:${process.env.PATH}`, TERM: 'xterm', LANG: 'C.UTF-8' };
    const terminal = spawn('script', ['-qc', shell, '/dev/null'], { cwd: HOME, env });
    onTestFinished(() => void terminal.kill('SIGKILL'));
    terminal.stdout.resume();
    async function enter(line) {
      const file = join(HOME, 'typed');
      terminal.stdin.write(`${line}\n`);
      await until(() => existsSync(file));
      const words = readFileSync(file, 'utf8').trim();
      rmSync(file);
      return words;
    }
    await enter(`${setUp}; replab ready`);
    for (const [keys, words] of Object.entries(LINES)) {
      expect(await enter(`replab ${keys}`)).toBe(words);
    }
  });
});

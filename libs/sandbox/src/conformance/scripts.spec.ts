import { expect, test } from 'vitest';
import { inRuntime, workspace } from '../../../../test/support/sandbox-bench.ts';
import { scriptCommand } from '../script-command.ts';

inRuntime('bubblewrap', ({ run, folder }) => {
  test.each([
    ['no shebang', 'echo "ran $0"\n'],
    ['a bash shebang', '#!/bin/bash -e\n[[ 1 ]] && echo "ran $0"\n'],
    ['a node shebang', '#!/usr/bin/env node\nconsole.log("ran", process.argv[1])\n'],
    ['CRLF and no shebang', 'word=ran\r\n\r\necho "$word $0"\r\n'],
    ['a BOM and CRLF', '\uFEFF#!/usr/bin/env bash\r\nset -eu\r\n[[ 1 ]] && echo "ran $0"\r\n'],
    [
      'CRLF that looks for itself',
      '#!/bin/bash\r\nif [ "${BASH_SOURCE[0]:-$0}" = "$0" ]; then\r\n echo "ran $0"\r\nfi\r\n',
    ],
    ['a BOM, for node', '\uFEFF#!/usr/bin/env node\r\nconsole.log("ran", process.argv[1])\r\n'],
  ])('a script that is not executable runs with %s', async (_, text) => {
    const command = scriptCommand('/workspace/my script', Buffer.from(text));
    expect(await run(command, workspace(folder({ 'my script': text })))).toMatchObject({
      stdout: 'ran /workspace/my script\n',
      stderr: '',
      exitCode: 0,
    });
  });

  test.each(['bash', 'sh'])(
    'a %s script with CRLF lets the scripts it calls find themselves',
    async (shell) => {
      const outer = `#!/bin/${shell}\r\nbash inner\r\nexit 4\r\n`;
      const source = folder({ outer, inner: 'echo "${BASH_SOURCE[0]}"' });
      expect(
        await run(scriptCommand('outer', Buffer.from(outer)), workspace(source)),
      ).toMatchObject({
        stdout: 'inner\n',
        exitCode: 4,
      });
    },
  );
});

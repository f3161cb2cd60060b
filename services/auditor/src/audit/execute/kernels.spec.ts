import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { execute, javascript, r, shell } from '../../../../../test/support/audit-blocks.ts';
import { inRuntime } from '../../../../../test/support/sandbox-bench.ts';

inRuntime(
  'bubblewrap',
  (bench) => {
    async function check(cases, options = {}) {
      const { outcomes, results } = await execute(
        bench,
        cases.map(([block]) => block),
        options,
      );
      expect(outcomes).toEqual(cases.map(([, outcome]) => outcome));
      return results;
    }

    it('a shell block stops at its first failing command, and its state carries on', async () => {
      const results = await check([
        [shell('mkdir d; cd d', 'declare -A m=([k]=v)', 'f() {', '  false', '  echo no', '}'), ''],
        [shell('echo a', 'for n in 1 2; do f; echo no; done', 'echo no'), 'runtime-error at 104'],
        [
          shell('echo $PWD ${m[k]} "$(false; echo b)"', 'false || true', 'if f; then :; fi'),
          '/workspace/d v b\nno\n',
        ],
        [
          shell(
            'y=1',
            'g() { exit 0; echo no; }',
            'while true; do if g; then echo no; fi; done',
            'echo no',
          ),
          '',
        ],
        [shell('echo $y', '(exit 0)', 'exit 4', 'echo no'), 'runtime-error at 503'],
        [shell('set +e', 'false', 'echo $? $y'), '1 1\n'],
        [shell('true', 'absent-command'), 'missing-package at 702'],
        [shell('cat absent.csv'), 'missing-file at 801'],
        [shell('read -p "Name? " name'), 'needs-input at 901'],
        [shell('true', 'fi', 'true'), 'syntax-error at 1002'],
        [shell('true', '(false; echo no)', 'echo no'), 'runtime-error at 1102'],
        [shell('true', 'cd absent && echo no'), 'missing-file at 1202'],
        [shell('set -euo pipefail', 'false | cat', 'echo no'), 'runtime-error at 1302'],
        [shell('echo $y'), '1\n'],
        [shell('true', 'echo $unset_name'), 'runtime-error at 1502'],
        [shell('echo again'), 'again\n'],
      ]);
      expect([1, 4, 10, 12].map((at) => results[at].stdout_tail)).toEqual(['a\n', '1\n', '', '']);
      expect(results[1].problem.message).toBe('`false` ended with status 1.');
    });

    it('R prints as Rscript does, and fails at its statement', async () => {
      const results = await check([
        [
          r('x <- 1:2', 'x', 'invisible(3)', 'f <- function(a)   a # gone', 'f', 'ls()'),
          '[1] 1 2\nfunction (a) \na\n[1] "f" "x"\n',
        ],
        [
          r('print.k <- function(x) cat("é\\n")', 'structure(1, class = "k")', 'warning("mind")'),
          'é\n',
        ],
        [
          r(
            'install.packages("a")',
            'utils::install.packages("a")',
            'plot(x)',
            'closeAllConnections()',
            'quit()',
            '1',
          ),
          '',
        ],
        [r('x', '', 'stop("no")'), 'runtime-error at 403'],
        [r('library(absent)'), 'missing-package at 501'],
        [r('read.csv("absent.csv")'), 'missing-file at 601'],
        [r('1', 'x y'), 'syntax-error at 702'],
        [r('q(status = 2)'), 'runtime-error at 801'],
        [r('numeric(2^45)'), 'out-of-memory at 901'],
        [r('# nothing'), ''],
        [r('readLines(file("stdin"))', 'x'), 'character(0)\n[1] 1 2\n'],
      ]);
      expect(results[1].stderr_tail).toBe('Warning: mind\n');
      expect(results[3].problem.message).toBe('Error: no');
      expect(results[4].problem.remedy).toContain('absent under [r_packages]');
    });

    it('JavaScript has top-level await and imports, and a block waits for its callbacks', async () => {
      const source = bench.folder();
      mkdirSync(join(source, 'esm'));
      writeFileSync(
        join(source, 'esm/package.json'),
        '{"type":"module","exports":{"import":"./m.js"}}',
      );
      writeFileSync(join(source, 'esm/m.js'), 'export default 1; export const two = 2;');
      writeFileSync(join(source, 'common.js'), 'exports.three = 3;');
      const environment = {
        mounts: [{ source, target: '/env/node_modules', writable: false }],
        env: { NODE_PATH: '/env/node_modules' },
      };
      const results = await check(
        [
          [
            javascript(
              'import one, {',
              ' two } from "esm"',
              'const { three } = require("common")',
              'three',
            ),
            '',
          ],
          [
            javascript(
              'export let four = (await import("./beside.mjs")).four',
              'console.log(one, two, three, four)',
            ),
            '1 2 3 4\n',
          ],
          [
            javascript(
              'const three = 33',
              'setTimeout(() => console.log(three), 20)',
              'function f() {',
              ' null.x }',
            ),
            '33\n',
          ],
          [javascript('setInterval(() => {}, 10)', 'await 1; f()'), 'runtime-error at 304'],
          [javascript('', 'import "absent"'), 'missing-package at 502'],
          [javascript('require("absent")'), 'missing-package at 601'],
          [javascript('require("fs").promises.readFile("absent")'), 'missing-file at 701'],
          [javascript('1', 'let = = 2'), 'syntax-error at 802'],
          [javascript('import "fs"', 'let = = 2'), 'syntax-error at 902'],
          [javascript('process.exit(0)', 'console.log("no")'), ''],
          [javascript('', 'process.exit(2)'), 'runtime-error at 1102'],
          [javascript('await new Promise(() => {})'), 'runtime-error at 1201'],
          [javascript('', 'throw "text"'), 'runtime-error at 1302'],
          [javascript('console.log(four, require.main === module)'), '4 true\n'],
        ],
        {
          environment,
          files: { 'beside.mjs': 'import { two } from "esm"; export const four = 2 * two;' },
        },
      );
      expect(results[4].problem.remedy).toContain('absent under [npm_packages]');
      expect(results.map((result) => result.stderr_tail).join('')).not.toContain('replab');
    });
  },
  { onHost: true },
);

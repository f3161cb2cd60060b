import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import {
  execute,
  javascript,
  python,
  r,
  sha256,
  shell,
} from '../../../../../test/support/audit-blocks.ts';
import {
  inRuntime,
  processesWith,
  uniqueSeconds,
} from '../../../../../test/support/sandbox-bench.ts';

inRuntime(
  'bubblewrap',
  (bench) => {
    it('each language keeps its state while the others run, and all share files', async () => {
      const { outcomes, workspace } = await execute(bench, [
        python('x = 1', 'left_open = open("late.txt", "w")', 'left_open.write("kept")'),
        r('x <- 2', 'writeLines("from R", "r.txt")'),
        shell('x=3'),
        javascript('const x = 4'),
        python('print(x)'),
        r('x'),
        shell('echo $x; cat r.txt'),
        javascript('console.log(x)'),
      ]);
      expect(outcomes).toEqual(['', '', '', '', '1\n', '[1] 2\n', '3\nfrom R\n', '4\n']);
      expect(readFileSync(join(workspace, 'late.txt'), 'utf8')).toBe('kept');
    });

    it('a digest is of every byte of its own block, whatever wrote it', async () => {
      const { results, stdouts } = await execute(bench, [
        { ...python('import os', 'os.write(1, b"ok\\n\\xff\\0exit 0")'), name: 'raw' },
        python('import ctypes', 'os.system("printf child")', 'ctypes.CDLL(None).printf(b" C")'),
        { ...shell('head -c 50000000 /dev/zero'), name: 'flood' },
        javascript('process.stdout.write("é".repeat(1e6)); console.error("aside")'),
      ]);
      const raw = Buffer.from('ok\n\xff\0exit 0', 'latin1');
      const printed = [raw, 'child C', Buffer.alloc(50_000_000), 'é'.repeat(1e6)];
      expect(results.map((result) => result.stdout_sha256)).toEqual(printed.map(sha256));
      expect(results[3]).toMatchObject({
        stdout_tail: 'é'.repeat(2000),
        stderr_sha256: sha256('aside\n'),
      });
      expect(stdouts.get('raw')).toEqual(raw);
      expect(stdouts.get('flood').length).toBe(4 * 1024 * 1024);
    });

    it.each([
      ['an endless loop', python('import os', 'while True: os.getpid()'), 102],
      ['an endless flood', shell('yes'), 101],
      ['a stopped kernel', shell('kill -STOP $$'), 101],
    ])('%s is ended at its time, and the rest are skipped', async (_, block, line) => {
      const { results, outcomes } = await execute(bench, [block, shell('echo late')], {
        blockSeconds: 1,
      });
      expect(outcomes).toEqual([`timeout at ${line}`, 'skipped']);
      expect(results[0].status).toBe('timeout');
      expect(results[0].problem.remedy).toContain('--block-timeout');
      expect(results[1].stdout_sha256).toBeNull();
    });

    it('a background process that holds the pipes delays nothing, and is ended', async () => {
      const seconds = uniqueSeconds();
      const { outcomes } = await execute(bench, [
        shell(`sleep ${seconds} &`, 'echo one'),
        python('import subprocess', `subprocess.Popen(["sleep", "${seconds}"])`, 'print("two")'),
      ]);
      expect(outcomes).toEqual(['one\n', 'two\n']);
      expect(processesWith(seconds)).toEqual([]);
    });

    it('a memory hog is out of memory, and later blocks get a new kernel', async (test) => {
      const sandbox = await bench.open('memory = "200 MB"');
      const { enforced } = sandbox.limits.find(({ name }) => name === 'memory');
      test.skip(!enforced && !process.env.CI, 'This machine cannot limit memory.');
      const hog = python('kept = 1; x = [b"x" * 10**7 * n for n in [1] * 100]');
      const blocks = [hog, python('print("kept" in dir())'), python('bytearray(2**60)')];
      const { outcomes, results } = await execute(bench, blocks, { sandbox });
      expect(outcomes).toEqual(['out-of-memory at 101', 'False\n', 'out-of-memory at 301']);
      expect(results[0].problem.message).toMatch(/limit of 200/);
    });

    it('a crash fails its block alone, even if it takes the sandbox with it', async () => {
      const { outcomes, results } = await execute(
        bench,
        [
          python('import ctypes', 'x = 1', 'ctypes.string_at(0)'),
          python('print("x" in dir())'),
          shell('echo kept > file', 'kill 0'),
          shell('cat file'),
        ],
        { blockSeconds: 10 },
      );
      expect(outcomes).toEqual([
        'runtime-error at 103',
        'False\n',
        'runtime-error at 301',
        'kept\n',
      ]);
      expect(results[0].problem.message).toBe('Python was ended by SIGSEGV.');
    });

    it('a block that may fail is ok when it raises', async () => {
      const { outcomes } = await execute(bench, [
        { ...python('print(1)', '1 / 0'), mayFail: true },
      ]);
      expect(outcomes).toEqual(['1\n']);
    });

    it('cells that share a line of the file are told apart', async () => {
      const cells = [python('def f():', '  1 / 0'), python('x = 1', 'y = 2', 'f()')];
      const { results } = await execute(
        bench,
        cells.map((cell, at) => ({ ...cell, line: 1, codeLine: 1, cell: at + 1 })),
      );
      expect(results[1]).toMatchObject({ cell: 2, problem: { line: 2, excerpt: '1 / 0' } });
    });

    it('datasets are there to read, and there is no network unless asked', async () => {
      const datasets = [
        { source: bench.folder({ a: 'rows' }), target: '/data/d', writable: false },
      ];
      const { outcomes } = await execute(
        bench,
        [
          shell('cat /data/d/a'),
          shell('touch /data/d/b'),
          python('import os, socket', 'print(socket.if_nameindex(), os.getenv("https_proxy"))'),
          // What urllib raises when no name can be looked up.
          python(
            'import urllib.error',
            'raise urllib.error.URLError(socket.gaierror(-3, "Temporary failure in name resolution"))',
          ),
        ],
        { datasets },
      );
      expect(outcomes).toEqual([
        'rows',
        'runtime-error at 201',
        expect.stringMatching(/^\[\(1, 'lo'\).* None\n$/),
        'needs-network at 402',
      ]);
    });

    it('throws the reason of an abort, and the error of a sandbox that cannot start', async () => {
      const stop = new AbortController();
      const reason = new Error('The lab is stopping.');
      const options = { signal: stop.signal, tell: () => stop.abort(reason) };
      await expect(execute(bench, [shell('sleep 600')], options)).rejects.toBe(reason);
      const datasets = [
        { source: join(bench.folder(), 'gone'), target: '/data/d', writable: false },
      ];
      await expect(execute(bench, [shell('true')], { datasets })).rejects.toThrow(/ENOENT/);
    });
  },
  { onHost: true },
);

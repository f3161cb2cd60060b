import { expect, it } from 'vitest';
import { execute, python, shell } from '../../../../../test/support/audit-blocks.ts';
import { inRuntime } from '../../../../../test/support/sandbox-bench.ts';

inRuntime(
  'bubblewrap',
  (bench) => {
    it('Python runs as a script does', async () => {
      const { outcomes } = await execute(
        bench,
        [
          python(
            'import beside, dataclasses, inspect, multiprocessing, pickle, sys',
            'beside.value',
          ),
          python(
            '@dataclasses.dataclass',
            'class P:',
            '    x: int',
            'def twice(n):',
            '    return 2 * n',
          ),
          python('print(__name__, pickle.loads(pickle.dumps(P(beside.value))))'),
          python('print(inspect.getsource(twice), "x: int" in inspect.getsource(P))'),
          python(
            'if __name__ == "__main__":',
            '  for way in "fork", "spawn":',
            '    with multiprocessing.get_context(way).Pool(1) as pool: print(pool.map(twice, [1, 2]))',
          ),
          python(
            'import asyncio',
            'y = await asyncio.sleep(0, 5)',
            'exit()',
            'print("not reached")',
          ),
          python('import time', 'print(y, sys.flags.hash_randomization, time.tzname[0])'),
        ],
        { files: { 'beside.py': 'value = 7' } },
      );
      expect(outcomes).toEqual([
        '',
        '',
        '__main__ P(x=7)\n',
        'def twice(n):\n    return 2 * n\n True\n',
        '[2, 4]\n[2, 4]\n',
        '',
        '5 0 UTC\n',
      ]);
    });

    it("a failure names the paper's innermost line, and its traceback nothing of the kernel's", async () => {
      const { outcomes, results } = await execute(bench, [
        python('def f():', '    return {}["key"]'),
        python('', 'f()'),
        python('import absent_module'),
        python('open("absent.csv")'),
        python('name = input()'),
        python('x = 1', 'x = = 2'),
        python('import sys', 'sys.exit(3)'),
        python('x = 1', '%unheard_of'),
      ]);
      expect(outcomes).toEqual([
        '',
        'runtime-error at 102',
        'missing-package at 301',
        'missing-file at 401',
        'needs-input at 501',
        'syntax-error at 602',
        'runtime-error at 702',
        'runtime-error at 802',
      ]);
      expect(results[1].problem).toMatchObject({
        message: "KeyError: 'key'",
        excerpt: 'return {}["key"]',
      });
      expect(results[1].stderr_tail).toContain('File "<paper>", line 202, in <module>\n    f()\n');
      expect(results[2].problem.remedy).toContain('absent_module under [packages]');
      expect(results[7].problem.message).toContain('%unheard_of');
      expect(results.map((result) => result.stderr_tail).join('')).not.toContain('replab');
    });

    it("IPython's lines run without IPython", async () => {
      const cases = [
        [
          python('n = 2', 'print("a")', "!echo {n + 1} $n $TZ | awk '{print $1 $2 $3}'"),
          'a\n32UTC\n',
        ],
        [
          python(
            'def f(word):',
            '    lines = !echo {word}; \\',
            '  echo b',
            '    return lines',
            'print(f("a"), f("a").s)',
          ),
          "['a', 'b'] a b\n",
        ],
        [
          python(
            '%matplotlib inline',
            '%load_ext autoreload',
            '%autoreload 2',
            '%config A.b = 1',
            'len?',
          ),
          '',
        ],
        [
          python(
            '%time t = 3',
            '%timeit -n 5 -r2 print(t)',
            'u = %time t + 1',
            'o = %timeit -o t',
            'print(u, o.loops)',
          ),
          '3\n4 1\n',
        ],
        [python('%%time', 'display("v")'), "'v'\n"],
        [python('%%capture held', 'print("p")', '!echo q'), ''],
        [python('print(repr(held.stdout))'), "'p\\nq\\n'\n"],
        [python('%%writefile s.py', 'import sys', 'w = sys.argv[1]'), 'Writing s.py\n'],
        [
          python('%run s.py word', '%env A=b', '%mkdir d', '%cd d', 'print(w)'),
          'env: A=b\n/workspace/d\nword\n',
        ],
        [python('%%bash', 'echo "$A"'), 'b\n'],
        [python('%%sh', 'exit 1'), 'runtime-error at 1101'],
        [python('%%html', '<b>"</b>'), ''],
        [python('get_ipython().run_line_magic("matplotlib", "inline")'), ''],
        [python('get_ipython().run_cell("print(7)").raise_error()'), '7\n'],
        [
          python(
            's = """',
            '!a',
            '%b',
            '"""',
            'print(s, (7',
            '%n), 7 \\',
            '%n, 1',
            '!= 2, "x = !y")',
          ),
          '\n!a\n%b\n 1 1 True x = !y\n',
        ],
      ];
      const { outcomes } = await execute(
        bench,
        cases.map(([block]) => block),
      );
      expect(outcomes).toEqual(cases.map(([, outcome]) => outcome));
    });

    it('commands that would install succeed and do nothing', async () => {
      const { results, outcomes } = await execute(bench, [
        python(
          'import sys',
          '%pip install a',
          '!conda install -y a',
          '!{sys.executable} -m pip -q install a',
          'print(_exit_code)',
        ),
        shell(
          'pip install a',
          'python -m pip install a',
          'npm install a',
          'conda env create -f a.yml; conda activate a',
          'uv pip install a',
          'python -c "import sys; print(sys.executable)"',
        ),
      ]);
      expect(outcomes).toEqual(['0\n', '/usr/bin/python3\n']);
      expect(results.map((result) => result.stderr_tail)).toEqual(['', '']);
    });
  },
  { onHost: true },
);

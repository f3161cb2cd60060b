import { createHash, randomUUID } from 'node:crypto';
import { BlockResult } from '../../libs/contracts/src/index.ts';
import { executeBlocks } from '../../services/auditor/src/audit/execute/execute.ts';

export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

const INTERPRETERS = {
  python: '/usr/bin/python3',
  r: 'Rscript',
  shell: 'bash',
  javascript: 'node',
};

const block =
  (language) =>
  (...lines) => ({ language, code: `${lines.join('\n')}\n`, name: null, mayFail: false });
export const [python, r, shell, javascript] = Object.keys(INTERPRETERS).map(block);

/** Runs blocks on a sandbox bench. The code of the first starts at line 101, the second's at 201. */
export async function execute(bench, blocks, options = {}) {
  const { files, sandbox = bench.sandbox(), signal, environment, ...request } = options;
  const workspace = bench.folder(files);
  const place = {
    ...{ sandbox, key: randomUUID(), folder: bench.folder(), cache: bench.folder() },
    settings: { sandbox: bench.options().settings },
    signal: signal ?? new AbortController().signal,
    tell: options.tell ?? (() => undefined),
  };
  const execution = await executeBlocks(place, {
    blocks: blocks.map((one, at) => ({ line: 100 * (at + 1), codeLine: 100 * at + 101, ...one })),
    environment: {
      ...{ mounts: [], env: {}, path: [], installed: [], interpreters: INTERPRETERS },
      ...environment,
    },
    ...{ workspace, datasets: [], network: false, gpus: false, blockSeconds: 30, ...request },
  });
  const results = execution.results.map((result) => BlockResult.parse(result));
  return {
    ...execution,
    workspace,
    /** For each block what it printed, or else its failure's mode and line. */
    outcomes: results.map(({ status, problem, stdout_tail }) =>
      problem ? `${problem.mode} at ${problem.line}` : status === 'ok' ? stdout_tail : status,
    ),
  };
}

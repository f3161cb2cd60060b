import { randomUUID } from 'node:crypto';
import { AuditFailure, encodeText, parseSettings } from '../../libs/contracts/src/index.ts';
import { openSandbox } from '../../libs/sandbox/src/index.ts';
import { buildEnvironment } from '../../services/auditor/src/audit/resolve/environment.ts';
import { folderWith } from './folders.ts';

const EMPTY = { packages: {}, r_packages: {}, npm_packages: {}, conda_packages: {} };

/** Real bubblewrap and a cache, for an audit's stages. `lines` go on from [sandbox]. */
export async function openAuditLab(lines = '') {
  const settings = parseSettings(
    encodeText(`[sandbox]\nruntime = "bubblewrap"\nproxy = "none"\n${lines}`),
  );
  const real = await openSandbox({
    settings: settings.sandbox,
    lab: 'spec',
    scratch: folderWith(),
  });
  const runs = [];
  const sandbox = { ...real, run: (spec) => (runs.push(spec), real.run(spec)) };
  const cache = folderWith();
  const place = (more = {}) => ({
    ...{ sandbox, settings, cache, key: randomUUID(), folder: folderWith() },
    ...{ signal: new AbortController().signal, tell: () => undefined, ...more },
  });
  return {
    cache,
    place,
    /** What the stages have asked the sandbox to run. */
    runs,
    build: (manifest, languages = ['python'], options = {}) =>
      buildEnvironment(
        options.place ?? place(),
        { ...EMPTY, runtime: {}, ...manifest },
        new Set(languages),
        { fresh: options.fresh ?? false },
      ),
    /** What a command prints in a sandbox with that environment and no network. */
    async run({ mounts, env = {}, path = [] }, ...command) {
      let printed = '';
      await real.run({
        ...{
          key: randomUUID(),
          owner: 'spec',
          workdir: '/tmp',
          network: 'none',
          timeoutMs: 60_000,
        },
        ...{ command, mounts, env: { ...env, PATH: [...path, '/usr/bin', '/bin'].join(':') } },
        onOutput: (chunk, stream) => (printed += stream === 'stdout' ? chunk : ''),
      });
      return printed;
    },
  };
}

/** The problem with which a stage has to fail. */
export async function problemOf(stage) {
  const ending = await stage.then(
    () => new Error('It did not fail.'),
    (error) => error,
  );
  if (!(ending instanceof AuditFailure)) throw ending;
  return ending.problem;
}

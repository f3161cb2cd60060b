import { Refusal } from '@replab/contracts';
import type { Egress } from './egress/egress.ts';
import { behindLauncher, environment, furnish } from './interior.ts';
import type { Gpu } from './limits/gpus.ts';
import { pipeMounts, withOutputPipes } from './output-pipes.ts';
import { makeRunFolder, removeRunFolder } from './run-folder.ts';
import type { Exit, Runtime } from './runtime.ts';
import type { RunResult, RunSpec } from './sandbox.ts';
import { serveOnHostLoopback, serveOnSocket, type StopServing } from './serve.ts';

/** Node's timers fire at once when asked to wait for longer. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
/** Linux starts no program with a longer argument or variable. */
const MAX_WORD_BYTES = 128 * 1024 - 1;

export interface Surroundings {
  readonly scratch: string;
  readonly egress: Egress;
  readonly gpus: readonly Gpu[];
}

/** The part of a run that is the same in every runtime: its files, services and deadline. */
export async function runIn(
  runtime: Runtime,
  { scratch, egress, gpus }: Surroundings,
  asked: RunSpec,
): Promise<RunResult> {
  checkWords(asked);
  if (asked.signal?.aborted) return { ended: 'aborted', exitCode: null, seconds: 0, hosts: [] };

  const folder = await makeRunFolder(scratch, asked.owner);
  const stops: StopServing[] = [];
  try {
    const passage = await egress.open(asked, folder);
    const services = [...(asked.services ?? []), ...passage.services];
    const spec = {
      ...asked,
      env: { ...passage.env, ...asked.env },
      mounts: [...passage.mounts, ...asked.mounts],
    };

    const { mounts, socketFolder } = await furnish(folder, spec, runtime.user, pipeMounts(folder));
    const directNetwork = spec.network === 'direct';
    const onHost = directNetwork && runtime.sharesHostNetwork;
    for (const service of services) {
      stops.push(
        await (onHost ? serveOnHostLoopback(service) : serveOnSocket(service, socketFolder)),
      );
    }

    const { key, owner, workdir } = spec;
    const env = environment(spec, runtime);
    const ports = onHost ? [] : services.map(({ port }) => port);
    const command = behindLauncher(spec.command, ports, env);
    const launch = { key, owner, workdir, command, env, mounts, directNetwork, folder };
    const result = await supervise(spec, (kill, onOutput) =>
      withOutputPipes(folder, onOutput, () =>
        runtime.execute({ ...launch, gpus: spec.gpus ? gpus : [], kill }),
      ),
    );
    return { ...result, hosts: passage.contacts() };
  } finally {
    await Promise.all(stops.map((stop) => stop()));
    await removeRunFolder(folder);
  }
}

async function supervise(
  spec: RunSpec,
  execute: (kill: AbortSignal, onOutput: NonNullable<RunSpec['onOutput']>) => Promise<Exit>,
): Promise<Omit<RunResult, 'hosts'>> {
  const killer = new AbortController();
  let cause: 'timed-out' | 'aborted' | { thrown: unknown } | undefined;
  const kill = (because: NonNullable<typeof cause>) => {
    cause ??= because;
    killer.abort();
  };
  const abort = () => kill('aborted');

  const startedAt = performance.now();
  const timer = setTimeout(() => kill('timed-out'), Math.min(spec.timeoutMs, MAX_TIMEOUT_MS));
  spec.signal?.addEventListener('abort', abort);
  if (spec.signal?.aborted) abort();
  try {
    const { exitCode, outOfMemory } = await execute(killer.signal, (chunk, stream) => {
      try {
        spec.onOutput?.(chunk, stream);
      } catch (thrown) {
        kill({ thrown });
      }
    });
    if (typeof cause === 'object') throw cause.thrown;
    const seconds = (performance.now() - startedAt) / 1000;
    return {
      ended: cause ?? 'exited',
      exitCode: cause ? null : exitCode,
      seconds,
      ...(outOfMemory && { outOfMemory }),
    };
  } finally {
    clearTimeout(timer);
    spec.signal?.removeEventListener('abort', abort);
  }
}

/** bubblewrap's options are separated by NUL, so one inside a value would become a new option. */
function checkWords({ command, env, workdir, mounts }: RunSpec): void {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  for (const word of [...command, ...variables, workdir, ...mounts.map(({ target }) => target)]) {
    if (word.includes('\0')) {
      throw new Refusal(
        'bad-input',
        'An argument, variable or path for a sandbox holds a NUL character.',
        'Remove it, or pass that text in a file.',
      );
    }
    if (Buffer.byteLength(word) > MAX_WORD_BYTES) {
      throw new Refusal(
        'too-large',
        `An argument or variable for a sandbox is longer than ${MAX_WORD_BYTES} bytes.`,
        'Pass that text in a file.',
      );
    }
  }
}

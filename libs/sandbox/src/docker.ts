import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { explain } from '@replab/contracts';
import type Docker from 'dockerode';
import { HOSTNAME } from './interior.ts';
import { OutputBuffer } from './output-buffer.ts';
import { openOutputPipes, type OutputPipes } from './output-pipes.ts';
import { INIT_SCRIPT, type Launch, type Runtime } from './runtime.ts';

const LABELS = { lab: 'replab.lab', owner: 'replab.owner', key: 'replab.key' };
const NOT_FOUND = 404;
const CONFLICT = 409;

/**
 * Output goes by the lab's own pipes, because the daemon drops what a client has not read two seconds
 * after a container ends. Whatever does come through the daemon is from before the command.
 */
const PIPES = { stdout: '/opt/replab/stdout', stderr: '/opt/replab/stderr' };
const INIT = `exec > ${PIPES.stdout} 2> ${PIPES.stderr}; ${INIT_SCRIPT}`;

interface DockerOptions extends Pick<Runtime, 'user' | 'path'> {
  readonly lab: string;
  /** By digest, so that a tag moved meanwhile does not change what runs. */
  readonly image: string;
}

export function dockerRuntime(docker: Docker, options: DockerOptions): Runtime {
  const { lab, image, user, path } = options;
  return {
    name: 'docker',
    image,
    user,
    path,
    sharesHostNetwork: false,

    async execute(launch) {
      const pipes = await openOutputPipes(launch.folder, launch.onOutput);
      try {
        return await contain(docker, describe(launch, pipes, options), launch.kill);
      } catch (error) {
        pipes.abandon();
        throw error;
      } finally {
        await pipes.drain();
      }
    },

    async sweep(isAlive) {
      const filters = { label: [`${LABELS.lab}=${lab}`] };
      for (const { Id, Labels } of await docker.listContainers({ all: true, filters })) {
        const owner = Labels[LABELS.owner];
        if (owner !== undefined && !(await isAlive(owner))) await remove(docker.getContainer(Id));
      }
    },
  };
}

function describe(
  launch: Launch,
  { paths }: OutputPipes,
  options: DockerOptions,
): Docker.ContainerCreateOptions {
  const mounts = [
    ...launch.mounts,
    { source: paths.stdout, target: PIPES.stdout, writable: true },
    { source: paths.stderr, target: PIPES.stderr, writable: true },
  ];
  return {
    Image: options.image,
    Entrypoint: ['/bin/sh', '-c', INIT, 'sh'],
    Cmd: [...launch.command],
    WorkingDir: launch.workdir,
    Env: Object.entries(launch.env).map(([name, value]) => `${name}=${value}`),
    User: `${options.user.uid}:${options.user.gid}`,
    Hostname: HOSTNAME,
    Labels: { [LABELS.lab]: options.lab, [LABELS.owner]: launch.owner, [LABELS.key]: launch.key },
    Tty: false,
    Healthcheck: { Test: ['NONE'] },
    HostConfig: {
      // Unlike `Binds`, these take a path with a colon in it.
      Mounts: mounts.map(({ source, target, writable }) => ({
        Type: 'bind',
        Source: source,
        Target: target,
        ReadOnly: !writable,
      })),
      NetworkMode: launch.directNetwork ? 'default' : 'none',
      ReadonlyRootfs: true,
      CapDrop: ['ALL'],
      SecurityOpt: ['no-new-privileges'],
      // A daemon that remaps users would leave files that the lab's user does not own.
      UsernsMode: 'host',
      // Output goes to the lab alone, so that it cannot fill the daemon's disk.
      LogConfig: { Type: 'none', Config: {} },
    },
  };
}

async function contain(
  docker: Docker,
  description: Docker.ContainerCreateOptions,
  killSignal: AbortSignal,
) {
  const container = await docker.createContainer(description).catch(notStarted);
  try {
    return await attend(docker, container, killSignal);
  } finally {
    await remove(container);
  }
}

async function attend(docker: Docker, container: Docker.Container, killSignal: AbortSignal) {
  // Attaching before the start is what catches the first bytes.
  const output = await container.attach({ stream: true, stdout: true, stderr: true });
  const complaint = new OutputBuffer(4096);
  const sink = new Writable({
    write(chunk: Buffer, _encoding, done) {
      complaint.append(chunk);
      done();
    },
  });
  docker.modem.demuxStream(output, sink, sink);
  const drained = finished(output, { writable: false });
  // If the start fails, that is the error to report, and nothing waits for the output.
  drained.catch(() => undefined);
  await container.start().catch(notStarted);

  const killFailed = new Promise<never>((_resolve, reject) => {
    const kill = () => void container.kill().catch(unlessGone).catch(reject);
    killSignal.addEventListener('abort', kill);
    if (killSignal.aborted) kill();
  });
  const exited = container.wait() as Promise<{ StatusCode: number }>;
  const [{ StatusCode }] = await Promise.race([Promise.all([exited, drained]), killFailed]);
  if (complaint.text() !== '' && StatusCode !== 0 && !killSignal.aborted)
    notStarted(complaint.text().trim());
  return StatusCode;
}

async function remove(container: Docker.Container): Promise<void> {
  await container.remove({ force: true, v: true }).catch(unlessGone);
}

/** A container that has stopped, or that another process is removing, needs no more from us. */
function unlessGone(error: unknown): void {
  if (statusOf(error) !== NOT_FOUND && statusOf(error) !== CONFLICT) throw error;
}

function notStarted(error: unknown): never {
  throw new Error(`The sandbox did not start: ${explain(error)}`, { cause: error });
}

/** The HTTP status of an error that the daemon answered with. */
export function statusOf(error: unknown): number | undefined {
  const status = error instanceof Error && 'statusCode' in error ? error.statusCode : undefined;
  return typeof status === 'number' ? status : undefined;
}

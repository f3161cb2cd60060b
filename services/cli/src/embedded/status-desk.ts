import { once } from 'node:events';
import { open, rm } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Command } from 'commander';
import { status } from '../commands/status.ts';
import { Context } from '../context.ts';
import { isPlainStatus, outlookOf, STATUS_SOCKET, type StatusRequest } from './status-request.ts';

/** While `work` runs, this process runs `status` for the commands that ask it to. */
export async function answeringStatus(own: Context, work: () => Promise<void>): Promise<void> {
  // On a shared server, a command's lease would replace this process's own.
  if (own.remote) return work();
  const outlook = outlookOf(own.env);
  const attend = async (socket: Socket) => {
    const request = JSON.parse(
      await text(socket.iterator({ destroyOnReturn: false })),
    ) as StatusRequest;
    const isFit = request.outlook === outlook && isPlainStatus(request.words);
    socket.end(JSON.stringify(isFit ? await statusFor(own, request) : undefined));
  };
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.unref().on('error', () => undefined);
    // Whoever asked then runs the command, and so gets its error in full.
    attend(socket).catch(() => socket.destroy());
  });
  const folder = await open(await own.home.privateFolder('server'), 'r');
  try {
    const path = `/proc/self/fd/${folder.fd}/${STATUS_SOCKET}`;
    await rm(path, { force: true });
    await once(server.listen(path), 'listening');
    await work();
  } finally {
    server.close();
    await folder.close();
  }
}

/** Undefined unless the command has only a result to give. */
async function statusFor(own: Context, { words, cwd, env, screen }: StatusRequest) {
  const [stdout, stderr] = [Object.assign(new PassThrough(), screen), new PassThrough()];
  const variables = { ...own.env, TERM: env.TERM, NO_COLOR: env.NO_COLOR };
  const context = new Context(variables, { stdout, stderr }, { cwd });
  const program = new Command().exitOverride();
  status(program, context);
  await program.parseAsync(words, { from: 'user' });
  const [out, err] = await Promise.all([text(stdout.end()), text(stderr.end())]);
  return context.exitCode === 0 && err === '' ? out : undefined;
}

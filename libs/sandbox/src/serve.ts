import { once } from 'node:events';
import { open } from 'node:fs/promises';
import { createServer, type ListenOptions, type Socket } from 'node:net';
import { errorCode, Refusal } from '@replab/contracts';
import type { LoopbackService } from './sandbox.ts';

/** A sandbox must not be able to use up the lab's file descriptors. */
const MAX_CONNECTIONS = 256;

export type StopServing = () => Promise<void>;

/** Serves on `PORT.sock` in `folder`, where the launcher inside the sandbox looks. */
export async function serveOnSocket(
  service: LoopbackService,
  folder: string,
): Promise<StopServing> {
  // A socket's path may have 107 bytes at most, so the folder goes by its descriptor. That stays
  // open while the server lives, because closing a server unlinks the path it was given.
  const handle = await open(folder, 'r');
  try {
    const stop = await serve(service, { path: `/proc/self/fd/${handle.fd}/${service.port}.sock` });
    return () => stop().finally(() => handle.close());
  } catch (error) {
    await handle.close();
    throw error;
  }
}

/** Serves a sandbox that shares the host's network, and so its loopback. */
export async function serveOnHostLoopback(service: LoopbackService): Promise<StopServing> {
  try {
    return await serve(service, { host: '127.0.0.1', port: service.port });
  } catch (error) {
    if (errorCode(error) !== 'EADDRINUSE') throw error;
    throw new Refusal(
      'machine-lacks',
      `Port ${service.port} is taken, and with network = "direct" the sandbox shares this machine's ports.`,
      'Set network = "proxy" under [sandbox] in replab.toml, or free the port.',
      { cause: error },
    );
  }
}

async function serve(service: LoopbackService, address: ListenOptions): Promise<StopServing> {
  const connections = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true }, (connection) => {
    connections.add(connection);
    connection.on('close', () => connections.delete(connection));
    // A sandbox that dies in mid-request is ordinary, and must not bring the lab down.
    connection.on('error', () => connection.destroy());
    service.accept(connection);
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(address), 'listening');

  return async () => {
    const closed = once(server.close(), 'close');
    for (const connection of connections) connection.destroy();
    await closed;
  };
}

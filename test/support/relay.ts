import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** A way to a server on loopback, which drops each packet, in either direction, that `isLost`. */
export async function startRelay(url: string, isLost: (packet: string) => boolean = () => false) {
  const sockets = [];
  const forward = (from, to) => {
    sockets.push(from);
    from
      .on('data', (packet) => isLost(packet.toString()) || to.write(packet))
      .on('error', () => to.destroy())
      .on('close', () => to.destroy());
  };
  const relay = createServer((client) => {
    const server = connect(Number(new URL(url).port), '127.0.0.1');
    forward(client, server);
    forward(server, client);
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  onTestFinished(() => {
    relay.close();
    for (const socket of sockets) socket.destroy();
  });
  return {
    url: `nats://127.0.0.1:${relay.address().port}`,
    /** The open connections take nothing more, and are not closed. New ones work. */
    freeze: () => sockets.forEach((socket) => socket.pause()),
  };
}

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import * as net from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { encodeText, parseSettings } from '../../libs/contracts/src/index.ts';
import { folderWith } from './folders.ts';

/** The settings that these lines under [sandbox] give. */
export const sandboxSettings = (lines = '') =>
  parseSettings(encodeText(`[sandbox]\n${lines}`)).sandbox;

export const basic = (pair) => `Basic ${Buffer.from(pair).toString('base64')}`;

/** Serves on loopback until the test ends. */
export async function listen(server) {
  const connections = [];
  server.on('connection', (socket) => connections.push(socket.on('error', () => undefined)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of connections) socket.destroy();
  });
  return { port: server.address().port, connections, server };
}

/** A site's own CA, in `caFile`, and what a server needs to be mirror.example or 127.0.0.1. */
export function makeAuthority() {
  const folder = folderWith({ 'openssl.cnf': '[req]\ndistinguished_name = name\n[name]\n' });
  const issue = (name, options) => {
    const words = `req -config openssl.cnf -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes
      -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${options}`.split(/\s+/);
    execFileSync('openssl', words, { cwd: folder, stdio: 'pipe' });
    return ['pem', 'key'].map((ending) => readFileSync(join(folder, `${name}.${ending}`), 'utf8'));
  };
  const [ca] = issue(
    'ca',
    '-addext basicConstraints=critical,CA:true -addext keyUsage=keyCertSign',
  );
  const [cert, key] = issue(
    'server',
    '-CA ca.pem -CAkey ca.key -addext subjectAltName=DNS:mirror.example,IP:127.0.0.1',
  );
  return { ca, caFile: join(folder, 'ca.pem'), tls: { cert, key } };
}

/** A site's proxy for which every host is loopback, and which reaches only the ports given. */
export async function startSiteProxy({ ports, login = undefined, tls = undefined }) {
  const asked = [];
  const judge = (request, port) => {
    asked.push(`${request.method} ${request.url}`);
    if (login && request.headers['proxy-authorization'] !== basic(login)) return 407;
    return ports.includes(Number(port)) ? 200 : 403;
  };
  const server = tls ? https.createServer(tls) : http.createServer();
  server.on('request', (request, response) => {
    const { port, pathname } = new URL(request.url);
    const status = judge(request, port);
    // Squid's error pages quote the request in the same way.
    if (status !== 200) return response.writeHead(status).end(JSON.stringify(request.headers));
    const { method, headers } = request;
    const onward = http.request({ host: '127.0.0.1', port, path: pathname, method, headers });
    onward.on('response', (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
  server.on('connect', (request, client) => {
    const port = request.url.split(':').at(-1);
    const status = judge(request, port);
    client.on('error', () => undefined);
    if (status !== 200) return client.end(`HTTP/1.1 ${status} No\r\n\r\n`);
    const onward = net.connect({ host: '127.0.0.1', port }).on('error', () => client.destroy());
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.on('close', () => onward.destroy());
    client.pipe(onward).pipe(client);
  });
  return { ...(await listen(server)), asked };
}

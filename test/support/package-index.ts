import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import * as http from 'node:http';
import { join } from 'node:path';
import { folderWith } from './folders.ts';
import { listen } from './site.ts';

type Files = Record<string, string>;

const plain = (name: string) => name.toLowerCase().replace(/[-_.]+/g, '-');

function archive(module: 'zipfile' | 'tarfile', file: string, files: Files) {
  const cwd = folderWith(files);
  const top = new Set(Object.keys(files).map((path) => path.split('/')[0]));
  const env = { PATH: '/usr/bin:/bin' };
  execFileSync('python3', ['-m', module, '-c', file, ...top], { cwd, env });
  return readFileSync(join(cwd, file));
}

/** An index of Python packages on loopback, until the test ends. `url` is for `pypi` under [sandbox.mirrors]. */
export async function startIndex() {
  const published = new Map<string, { name: string; body: Buffer }>();
  const requests: string[] = [];
  let failure: number | undefined;

  const server = http.createServer((request, response) => {
    requests.push(request.url);
    if (failure) return response.writeHead(failure).end();
    const [, kind, last] = request.url.split('/');
    const send = (type, body) =>
      response.writeHead(200, { 'content-type': type, 'content-length': body.length }).end(body);
    if (kind === 'files' && published.has(last)) {
      return send('application/octet-stream', published.get(last).body);
    }
    const links = [...published].flatMap(([file, { name }]) => {
      if (!last) return `<a href="/simple/${name}/">${name}</a>`;
      return name === last ? `<a href="/files/${file}">${file}</a>` : [];
    });
    if (kind !== 'simple' || (last && links.length === 0)) return response.writeHead(404).end();
    send('text/html', `<!DOCTYPE html>${links.join('\n')}`);
  });
  const { port } = await listen(server);
  const stem = (name, version) => `${plain(name).replaceAll('-', '_')}-${version}`;

  return {
    url: `http://127.0.0.1:${port}/simple`,
    /** The paths asked for so far. */
    requests,
    /** Adds a wheel of `files`, such as `{ 'tiny.py': 'X = 1' }`, that `requires` such as `['other>=1']`. */
    publish(name: string, version: string, files: Files, requires: string[] = []) {
      const info = `${stem(name, version)}.dist-info`;
      const needs = requires.map((one) => `Requires-Dist: ${one}\n`).join('');
      const all = {
        ...files,
        [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n${needs}`,
        [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      };
      const record = [...Object.keys(all), `${info}/RECORD`].map((path) => `${path},,\n`).join('');
      const file = `${stem(name, version)}-py3-none-any.whl`;
      const body = archive('zipfile', file, { ...all, [`${info}/RECORD`]: record });
      published.set(file, { name: plain(name), body });
    },
    /** Adds a source package, whose build runs the Python in `backend`. */
    publishSource(name: string, version: string, backend: string) {
      const top = stem(name, version);
      const body = archive('tarfile', `${top}.tar.gz`, {
        [`${top}/backend.py`]: backend,
        [`${top}/pyproject.toml`]:
          '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
      });
      published.set(`${top}.tar.gz`, { name: plain(name), body });
    },
    /** Answers everything with that status, until `recover`. */
    fail: (status: number) => void (failure = status),
    recover: () => void (failure = undefined),
    async stop() {
      server.closeAllConnections();
      await new Promise((closed) => server.close(closed));
    },
  };
}

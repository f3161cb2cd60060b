import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { join } from 'node:path';
import { folderWith, writeFiles } from './folders.ts';
import { basic, listen } from './site.ts';

const WHEEL = 'tiny-1.0-py3-none-any.whl';
const CONDA = { name: 'tiny', version: '1.0', build: '0', build_number: 0, depends: [] };

const SOURCES = {
  'wheel/tiny.py': 'WORDS = "from pypi"\n',
  'wheel/tiny-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n',
  'wheel/tiny-1.0.dist-info/WHEEL':
    'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
  'wheel/tiny-1.0.dist-info/RECORD': 'tiny.py,,\ntiny-1.0.dist-info/RECORD,,\n',
  'package/package.json': '{"name": "tiny", "version": "1.0.0"}',
  'package/index.js': 'module.exports = "from npm";\n',
  'conda/info/index.json': JSON.stringify({ ...CONDA, noarch: 'generic', subdir: 'noarch' }),
  'conda/info/files': 'share/tiny.txt\n',
  'conda/share/tiny.txt': 'from conda\n',
  'tiny/DESCRIPTION': 'Package: tiny\nVersion: 1.0\nTitle: T\nDescription: T.\nLicense: CC0\n',
  'tiny/NAMESPACE': 'export(words)\n',
  'tiny/R/words.R': 'words <- "from cran"\n',
  'repository/words.txt': 'from git\n',
  'served/cran/src/contrib/PACKAGES': 'Package: tiny\nVersion: 1.0\n',
  'served/hf/tiny/resolve/main/words.txt': 'from huggingface\n',
};

const BUILD = `set -e
mkdir -p served/pypi/files served/npm/files served/conda/conda-forge/noarch
(cd wheel; python3 -m zipfile -c ../served/pypi/files/${WHEEL} *)
(cd conda; python3 -m tarfile -c ../served/conda/conda-forge/noarch/tiny-1.0-0.tar.bz2 *)
tar czf served/npm/files/tiny-1.0.0.tgz package
tar czf served/cran/src/contrib/tiny_1.0.tar.gz tiny
(cd repository; git init -q; git add .; git -c user.name=T -c user.email=t@example.org commit -qm Add)
git clone -q --bare repository served/hf/tiny.git
git -C served/hf/tiny.git update-server-info`;

/** One server as mirror.example for every kind of package, each with one called `tiny`. */
export async function startMirror({ tls = undefined, login = undefined, host = 'mirror.example' }) {
  const folder = folderWith(SOURCES);
  execFileSync('sh', ['-c', BUILD], { cwd: folder, env: { PATH: '/usr/bin:/bin' }, stdio: 'pipe' });
  const served = join(folder, 'served');

  const server = tls ? https.createServer(tls) : http.createServer();
  server.on('request', (request, response) => {
    if (login && request.headers.authorization !== basic(login)) {
      return response.writeHead(401).end();
    }
    const path = new URL(request.url, 'http://mirror.example').pathname;
    const type = path.endsWith('/') ? 'text/html' : 'application/octet-stream';
    try {
      const body = readFileSync(join(served, path.replace(/\/$/, '/index.html')));
      const headers = { 'content-length': body.length, 'cache-control': 'max-age=600' };
      response.writeHead(200, { 'content-type': type, ...headers }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  const { port } = await listen(server);
  const origin = `${tls ? 'https' : 'http'}://${host}:${port}`;

  const archive = readFileSync(join(served, 'conda/conda-forge/noarch/tiny-1.0-0.tar.bz2'));
  const sha256 = createHash('sha256').update(archive).digest('hex');
  const record = { ...CONDA, noarch: 'generic', subdir: 'noarch', sha256, size: archive.length };
  const dist = { tarball: `${origin}/npm/files/tiny-1.0.0.tgz` };
  // The links are whole addresses, as most real mirrors give them.
  writeFiles(served, {
    'pypi/simple/tiny/index.html': `<!DOCTYPE html><a href="${origin}/pypi/files/${WHEEL}">${WHEEL}</a>`,
    'npm/tiny': JSON.stringify({
      name: 'tiny',
      'dist-tags': { latest: '1.0.0' },
      versions: { '1.0.0': { name: 'tiny', version: '1.0.0', dist } },
    }),
    'conda/conda-forge/noarch/repodata.json': JSON.stringify({
      info: { subdir: 'noarch' },
      packages: { 'tiny-1.0-0.tar.bz2': record },
    }),
  });

  const base = login ? origin.replace('://', `://${login}@`) : origin;
  const settings = `[sandbox.mirrors]
    pypi = "${base}/pypi/simple"
    npm = "${base}/npm/"
    conda = "${base}/conda"
    cran = "${base}/cran"
    huggingface = "${base}/hf"`;
  return { port, origin, settings };
}

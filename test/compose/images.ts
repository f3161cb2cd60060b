import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { shell, type Site } from './site.ts';

const ROOT = join(import.meta.dirname, '../..');
const STAND_INS = ['nats', 'postgres', 'systemd'];

/** Builds the service image, and stand-ins for those that a registry would give. None is pulled. */
export async function buildImages(
  { folder, namespace }: Site,
  asRoot: (script: string) => Promise<string>,
): Promise<void> {
  const tarball = await shell(`npm pack --silent --pack-destination ${folder} | tail -1`, {
    cwd: ROOT,
  });
  await shell(
    `npm install --global --prefix npm --ignore-scripts --omit=optional --no-audit ./${tarball}`,
    { cwd: folder },
  );
  if (!(await asRoot('docker images --quiet trial-node'))) await importNode(folder, asRoot);

  // The namespace has a way out only while packages are installed.
  const words = ['--configure', '--mtu=65520', '--disable-host-loopback', '--ready-fd=3'];
  const wayOut = spawn(
    'slirp4netns',
    [...words, '--netns-type=path', `/run/netns/${namespace}`, 'tap0'],
    { stdio: ['ignore', 'ignore', 'ignore', 'pipe'] },
  );
  const exited = once(wayOut, 'exit');
  try {
    await Promise.race([once(wayOut.stdio[3], 'data'), exited]);
    await asRoot(`
      docker build --network host --build-arg BASE=trial-node \\
        --tag replab-service --file package/images/service/Dockerfile - < ${tarball}
      rm -rf context && cp -r '${import.meta.dirname}/stand-ins' context && cp bin/nats-server context/
      for name in ${STAND_INS.join(' ')}; do
        docker build --network host --tag trial-$name --file context/$name.Dockerfile context
      done`);
  } finally {
    wayOut.kill();
    await exited;
  }
}

/** Debian 12 with this machine's Node and npm, where Node's own image has them. */
async function importNode(folder: string, asRoot: (script: string) => Promise<string>) {
  await shell(
    `debootstrap --variant=minbase --include=ca-certificates bookworm base
    cp bin/node base/usr/local/bin/
    mkdir -p base/usr/local/lib/node_modules
    cp -r "$(dirname "$(realpath "$(command -v npm)")")/.." base/usr/local/lib/node_modules/npm
    ln -s ../lib/node_modules/npm/bin/npm-cli.js base/usr/local/bin/npm
    cat "\${NODE_EXTRA_CA_CERTS:-/dev/null}" > base/etc/site-ca.pem`,
    { cwd: folder },
  );
  await asRoot(`
    tar --create --directory base --exclude='*.deb' . | docker import - trial-node \\
      --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' \\
      --change 'ENV NODE_EXTRA_CA_CERTS=/etc/site-ca.pem'
    rm -rf base`);
}

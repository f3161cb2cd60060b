import { existsSync } from 'node:fs';
import { lstat, readdir, readlink } from 'node:fs/promises';
import type { Mount } from '../sandbox.ts';

const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32'];

/**
 * What programs need from outside /usr. It is an allow-list because a lab that runs as root could
 * read anything else, and because pip, npm, git and apt keep credentials in readable files.
 */
const CONFIGURATION = [
  ...[
    'alternatives',
    'ca-certificates/extracted',
    'crypto-policies',
    'debian_version',
    'fonts',
    'gai.conf',
    'ld.so.cache',
    'ld.so.conf',
    'ld.so.conf.d',
    'libpaper.d',
    'locale.alias',
    'magic',
    'matplotlibrc',
    'mime.types',
    'os-release',
    'papersize',
    'pki/ca-trust/extracted',
    'pki/tls/cert.pem',
    'pki/tls/certs',
    'pki/tls/openssl.cnf',
    'protocols',
    'R/ldpaths',
    'R/Makeconf',
    'R/Renviron',
    'R/repositories',
    'services',
    'ssl/cert.pem',
    'ssl/certs',
    'ssl/openssl.cnf',
    'terminfo',
    'texlive',
    'texmf',
  ].map((name) => `/etc/${name}`),
  '/var/cache/fontconfig',
  '/var/lib/ghostscript',
  '/var/lib/texmf',
];

/** Folders of /etc whose names hold a version. */
const VERSIONED_CONFIGURATION = /^(python3(\.\d+)?|java-\d+-openjdk|ImageMagick-\d+)$/;

/** Under /usr, but where sites keep settings, keys, data and their own checkouts. */
const HIDDEN = ['etc', 'src', 'local/etc', 'local/src', 'local/var', 'local/ssl/private'].map(
  (name) => `/usr/${name}`,
);

/** The bubblewrap options that show the host's programs, read-only. */
export async function hostSystemOptions(): Promise<string[]> {
  const options: string[] = [];
  for (const path of SYSTEM_FOLDERS) {
    const found = await lstat(path).catch(() => undefined);
    if (found?.isSymbolicLink()) options.push('--symlink', await readlink(path), path);
    else if (found) options.push('--ro-bind', path, path);
  }
  for (const path of HIDDEN) {
    const found = await lstat(path).catch(() => undefined);
    if (found?.isDirectory()) options.push('--tmpfs', path, '--remount-ro', path);
  }
  const versioned = (await readdir('/etc')).filter((name) => VERSIONED_CONFIGURATION.test(name));
  for (const path of [...CONFIGURATION, ...versioned.map((name) => `/etc/${name}`)]) {
    options.push('--ro-bind-try', path, path);
  }
  return options;
}

/** What a sandbox on the host's network needs besides, to resolve names. */
export function hostNetworkMounts(): Mount[] {
  return ['/etc/hosts', '/etc/resolv.conf']
    .filter((path) => existsSync(path))
    .map((path) => ({ source: path, target: path, writable: false }));
}

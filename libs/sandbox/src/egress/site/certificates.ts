import { X509Certificate } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { rootCertificates } from 'node:tls';
import { decodeText, errorCode, formatBytes, Refusal, type Settings } from '@replab/contracts';
import { fullPath } from '@replab/workspace';
import { variables, type Said } from './endpoint.ts';

const MAX_BUNDLE_BYTES = 8 * 1024 * 1024;
const SETTING = 'sandbox.ca_bundle';
export const CA_VARIABLES = [
  'SSL_CERT_FILE',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'NODE_EXTRA_CA_CERTS',
  'PIP_CERT',
  'GIT_SSL_CAINFO',
];
/** Debian's, Red Hat's, SUSE's and Alpine's. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const BLOCK = /-----BEGIN (?:TRUSTED |X509 )?CERTIFICATE-----([^-]*)/g;

export interface Certificates {
  /** The public roots and the site's own, and nothing else that their files held. */
  readonly pem: string;
  readonly files: readonly string[];
}

export async function readCertificates(
  settings: Settings['sandbox'],
  env: NodeJS.ProcessEnv,
): Promise<Certificates> {
  const named = settings.ca_bundle
    ? [{ text: settingPath(settings.ca_bundle, env), source: SETTING }]
    : variables(env, CA_VARIABLES);
  const files = new Map(named.toReversed().map((said) => [said.text, said]));
  // Parsing is slow, and most of any bundle is the public roots again.
  const byBody = new Map(rootCertificates.map((pem) => [bodiesOf(pem).join(), `${pem}\n`]));

  const add = async (said: Said) => {
    const bytes = await readBundle(said);
    const bodies = bodiesOf(decodeText(bytes));
    for (const body of bodies.length > 0 ? bodies : [bytes.toString('base64')]) {
      try {
        if (byBody.has(body)) continue;
        byBody.set(body, new X509Certificate(Buffer.from(body, 'base64')).toString());
      } catch {
        throw refusal(said, `holds ${bodies.length > 0 ? 'a damaged' : 'no'} certificate`);
      }
    }
  };
  for (const said of files.values()) await add(said);

  const system = settings.ca_bundle ? undefined : SYSTEM_BUNDLES.find((path) => existsSync(path));
  if (system && !files.has(system)) {
    const said = { text: system, source: 'This system' };
    files.set(system, said);
    // Nobody asked for this one, so a fault in it stops nothing.
    await add(said).catch(() => files.delete(system));
  }
  return { pem: [...new Set(byBody.values())].join(''), files: [...files.keys()] };
}

function settingPath(typed: string, env: NodeJS.ProcessEnv): string {
  const path = fullPath(typed, env);
  if (path) return path;
  throw refusal({ text: typed, source: SETTING }, 'does not start with / or ~/');
}

async function readBundle(said: Said): Promise<Buffer> {
  const unreadable = (error: unknown): never => {
    const code = errorCode(error) ?? '';
    throw refusal(said, code === 'ENOENT' ? 'does not exist' : `cannot be read (${code})`);
  };
  const found = await stat(said.text).catch(unreadable);
  if (!found.isFile()) throw refusal(said, 'is not a file');
  if (found.size > MAX_BUNDLE_BYTES) {
    throw refusal(said, `is larger than ${formatBytes(MAX_BUNDLE_BYTES)}`);
  }
  return readFile(said.text).catch(unreadable);
}

function bodiesOf(text: string): string[] {
  return [...text.matchAll(BLOCK)].map(([, body = '']) => body.replace(/\s/g, ''));
}

function refusal({ text, source }: Said, problem: string): Refusal {
  // What was pasted in place of a path may hold a key.
  const shown = text.includes('-----') ? 'pasted text' : JSON.stringify(text);
  return new Refusal(
    'bad-settings',
    `${source} names ${shown} as the CA bundle, which ${problem}.`,
    "Under [sandbox] in replab.toml, set ca_bundle to the full path of a PEM or DER file with your site's CA certificates.",
  );
}

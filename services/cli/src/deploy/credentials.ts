import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { newAuthority } from './certificates.ts';
import { bare, type Plan } from './plan.ts';
import { serverConfig, type Passwords } from './server-config.ts';
import { PUBLIC, SECRET, type File } from './write-all.ts';

export const CONFIG = 'nats-server.conf';

export function newPassword(): string {
  return randomBytes(24).toString('hex');
}

export function newPasswords({ grants }: Plan): Passwords {
  const users = grants.map((grant) => ({ ...grant, password: newPassword() }));
  return { users, route: newPassword() };
}

/** A new authority, and each server's certificate and settings. */
export async function serverFiles(plan: Plan, passwords: Passwords): Promise<File[]> {
  const authority = await newAuthority();
  const files: File[] = [
    ['ca.pem', authority.certificate, PUBLIC],
    ['ca-key.pem', authority.key, SECRET],
  ];
  for (const server of plan.servers) {
    const hosts = [bare(server.host), ...(server.alias ? [server.alias] : [])];
    const { certificate, key } = await authority.issue(server.name, hosts);
    files.push(
      [join(server.name, 'cert.pem'), certificate, PUBLIC],
      [join(server.name, 'key.pem'), key, SECRET],
      [join(server.name, CONFIG), serverConfig(plan, server, passwords), SECRET],
    );
  }
  return files;
}

/** The variables with which a user reaches the servers. */
export function accessFor(
  { user, password }: Passwords['users'][number],
  servers: readonly { host: string; port: number }[],
  installedAt: string,
) {
  const addresses = servers.map(({ host, port }) => `${host}:${port}`).join(',tls://');
  return {
    REPLAB_NATS_URL: `tls://${user}:${password}@${addresses}`,
    REPLAB_NATS_CA: join(installedAt, 'ca.pem'),
  };
}

/** A shell, systemd and Compose read it alike, while no value has a quote or a backslash. */
export function envFile(name: string, variables: Record<string, string | number>): File {
  const lines = Object.entries(variables).map(([key, value]) => `${key}='${value}'\n`);
  return [name, lines.join(''), SECRET];
}

import { clusterName, errorCode, Refusal, shellWords, type SlurmSettings } from '@replab/contracts';
import { fromHome } from '@replab/workspace';

const USE_SYSTEM = 'set ssh = "system" in [slurm]';
const CONTROL_SOCKET =
  'give the host `ControlMaster auto` and `ControlPath ~/.ssh/%C` in ~/.ssh/config';

export const NETWORK_FAULTS = {
  refused: 'it refuses the connection',
  unnamed: 'its name is not known',
  silent: 'it does not answer',
  unrouted: 'there is no route to it',
  dropped: 'the connection ended before the login',
};
export type NetworkFault = keyof typeof NETWORK_FAULTS;

export interface KnownAt {
  /** As known_hosts spells the host. */
  readonly name: string;
  readonly file: string;
}

/** A command for a person to paste into a shell. */
function pasted(...words: string[]): string {
  return `\`${shellWords(words)}\``;
}

/** A path as the value of one of ssh's options, which splits at spaces and expands `%`. */
export function optionPath(path: string): string {
  const escaped = path.replaceAll('%', '%%');
  return /[\s"'\\#]/.test(path) ? `"${escaped.replace(/["\\]/g, '\\$&')}"` : escaped;
}

export type Troubles = ReturnType<typeof troublesOf>;

/** What can go wrong on the way to a cluster. The same trouble always gets the same words. */
export function troublesOf(settings: SlurmSettings, env: NodeJS.ProcessEnv) {
  const { host, port, user, identity_file, known_hosts, ssh_options } = settings;
  const cluster = clusterName(settings);
  const isSystem = settings.ssh === 'system';
  const key = identity_file ? ['-i', fromHome(identity_file, env)] : [];
  const target = [
    ...ssh_options,
    ...(known_hosts ? ['-o', `UserKnownHostsFile=${optionPath(fromHome(known_hosts, env))}`] : []),
    ...(port ? ['-p', String(port)] : []),
    user ? `${user}@${host}` : host,
  ];
  const ssh = (...options: string[]) => pasted('ssh', ...options, ...key, ...target);
  const shareLogin = `${isSystem ? '' : `${USE_SYSTEM}, `}${CONTROL_SOCKET}, and log in with ${ssh('-fN')}`;
  const shown = (fingerprint?: string) => (fingerprint ? ` (${fingerprint})` : '');
  const unreachable = (message: string, remedy: string) =>
    new Refusal('cluster-unreachable', message, remedy);
  const login = (message: string, remedy: string) => new Refusal('cluster-login', message, remedy);

  return {
    unreachable: (fault: NetworkFault) =>
      unreachable(
        `${cluster} cannot be reached: ${NETWORK_FAULTS[fault]}.`,
        `Check host and port in [slurm], and your network or VPN, with ${ssh()}.` +
          (isSystem ? '' : ` For an alias or a jump host from ~/.ssh/config, ${USE_SYSTEM}.`),
      ),
    broken: () =>
      unreachable(
        `The connection to ${cluster} broke.`,
        `If this keeps happening, check your network or VPN with ${ssh()}.`,
      ),
    noChannel: () =>
      unreachable(
        `${cluster} accepts the login, but allows no further command on it.`,
        'End other sessions that share the connection, or ask the site about MaxSessions.',
      ),
    noSsh: () =>
      login(
        'ssh is not on the PATH.',
        'Install it (`sudo apt-get install openssh-client`), or set ssh = "builtin" in [slurm].',
      ),
    sshFails: (why: string) =>
      login(
        `ssh cannot log in to ${cluster}: ${why}`,
        `Mend ssh_options in [slurm] or ~/.ssh/config until ${ssh()} works.`,
      ),
    unsupported: (what: string) =>
      login(`The built-in SSH client cannot use ${what}.`, `Use OpenSSH: ${USE_SYSTEM}.`),

    unknownHost: (fingerprint?: string, name = cluster) =>
      login(
        `The host key of ${name}${shown(fingerprint)} is not known.`,
        `Run ${ssh()} once, and accept the key if its fingerprint is one that the site publishes.`,
      ),
    changedKey: ({ name, file }: KnownAt, fingerprint?: string) =>
      login(
        `The host key of ${name}${shown(fingerprint)} has changed from the one in ${file}.`,
        `Someone may be posing as it. If the site confirms the new fingerprint, run ${pasted('ssh-keygen', '-R', name, '-f', file)}, and then ${ssh()} once.`,
      ),
    revokedKey: (fingerprint?: string) =>
      login(
        `The host key of ${cluster}${shown(fingerprint)} is marked as revoked.`,
        'Someone may be posing as it. Tell the site, and do not log in until it has a new key.',
      ),

    unreadable: (setting: string, path: string, error: unknown) =>
      login(
        `${path} ${errorCode(error) === 'ENOENT' ? 'does not exist' : `cannot be read (${errorCode(error) ?? 'too large'})`}.`,
        `Set ${setting} in [slurm] to a file that you can read.`,
      ),
    publicKey: (path: string) =>
      login(
        `${path} is a public key, and no ssh-agent holds its private half.`,
        'Set identity_file in [slurm] to the private key, whose name has no .pub.',
      ),
    notAKey: (path: string) =>
      login(
        `${path} is not a private key that the built-in SSH client can read.`,
        `Set identity_file in [slurm] to an Ed25519, ECDSA or RSA key from ssh-keygen, or ${USE_SYSTEM}.`,
      ),
    lockedKey: (path: string) =>
      login(
        `${path} has a passphrase, and no ssh-agent holds it.`,
        `Run ${pasted('ssh-add', path)}. The lab must be started with that agent's SSH_AUTH_SOCK.`,
      ),
    exposedKey: (path: string) =>
      login(`ssh ignores ${path}, as others can read it.`, `Run ${pasted('chmod', '600', path)}.`),
    noKey: () =>
      login(
        `There is no key to log in to ${cluster} with, in ~/.ssh or in an ssh-agent.`,
        `Set identity_file in [slurm], or run \`ssh-keygen\` and ${pasted('ssh-copy-id', ...target)}.`,
      ),
    tooManyKeys: () =>
      login(
        `${cluster} hung up after too many keys that it does not accept.`,
        'Name the right one with identity_file in [slurm].',
      ),
    keyRefused: () =>
      login(
        `${cluster} does not accept ${key[1] ? `the key ${key[1]}` : 'any of your keys'}.`,
        `Check user and identity_file in [slurm], and install the key with ${pasted('ssh-copy-id', ...key, ...target)}. If the site takes no keys, ${shareLogin}.`,
      ),
    needsPerson: () =>
      login(
        `${cluster} asks for a password or a second factor.`,
        `Share a login of your own: ${shareLogin}.`,
      ),
    loginExpired: (becomesMaster: boolean) =>
      login(
        `Your shared login to ${cluster} has expired, or was never made.`,
        `Log in again with ${ssh(becomesMaster ? '-fN' : '-fNM')}.`,
      ),
  };
}

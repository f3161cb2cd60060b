import { existsSync } from 'node:fs';
import { isatty } from 'node:tty';
import { findProgram, succeeds } from './programs.js';

/** @import { Command } from './programs.js' */

const UNATTENDED = [
  '--yes',
  '--no-remove',
  // A new machine's automatic updates hold the package database for its first minutes.
  '--option=DPkg::Lock::Timeout=300',
  // On a terminal of its own, dpkg would mix its errors with its hundreds of lines of progress.
  '--option=DPkg::Use-Pty=0',
];

/**
 * The commands that install the packages, as an administrator would type them.
 *
 * @param {readonly string[]} packages
 */
export function commandsToType(packages) {
  const commands = [['apt-get', 'update'], installCommand(packages), ...stopService(packages)];
  const prefix = process.getuid?.() === 0 ? '' : 'sudo ';
  return commands.map((command) => `  ${prefix}${command.join(' ')}`).join('\n');
}

/** Installs Debian packages as root. Undefined when this user cannot become root. */
export function openApt() {
  const prefix = findRootPrefix();
  if (prefix === undefined) return undefined;
  const asRoot = (/** @type {Command} */ command) =>
    succeeds([...prefix, 'DEBIAN_FRONTEND=noninteractive', ...command], { show: 'errors' });

  // One unreachable repository fails the update, though the others may have all that is needed.
  asRoot(['apt-get', 'update']);
  return {
    /** @param {readonly string[]} packages */
    install(packages) {
      asRoot([...installCommand(packages), ...UNATTENDED]);
      stopService(packages).forEach(asRoot);
    },
  };
}

/** @returns {Command | undefined} */
function findRootPrefix() {
  if (process.getuid?.() === 0) return ['env'];
  const hasRights =
    succeeds(['sudo', '--non-interactive', 'true'], { show: 'nothing' }) ||
    (isatty(0) && findProgram('sudo') !== undefined && succeeds(['sudo', '--validate']));
  return hasRights ? ['sudo', 'env'] : undefined;
}

/**
 * @param {readonly string[]} packages
 * @returns {Command}
 */
function installCommand(packages) {
  return ['apt-get', 'install', '--no-install-recommends', ...packages];
}

/**
 * Debian's package starts a server open to all, now and at every boot. A lab starts its own.
 *
 * @param {readonly string[]} packages
 * @returns {Command[]}
 */
function stopService(packages) {
  if (!packages.includes('nats-server') || findProgram('systemctl') === undefined) return [];
  const isSystemdRunning = existsSync('/run/systemd/system');
  return [['systemctl', 'disable', ...(isSystemdRunning ? ['--now'] : []), 'nats-server']];
}

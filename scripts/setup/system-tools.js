import { commandsToType, openApt } from './apt.js';
import { findProgram } from './programs.js';
import { EXIT_MACHINE_LACKS, say, SetupError } from './report.js';
import { DOCUMENT_TOOLS, ESSENTIALS } from './requirements.js';

/** @import { Requirement } from './requirements.js' */

/** Installs what the machine lacks. Without an essential it stops; without a document tool it warns. */
export function ensureSystemTools({
  neededBy = 'replab',
  essentials = ESSENTIALS,
  documentTools = DOCUMENT_TOOLS,
} = {}) {
  const wanted = [missing(essentials), missing(documentTools)].filter((group) => group.length > 0);
  if (wanted.length === 0) return;

  const obstacle = install(wanted);
  const [lacking, lackingForDocuments] = [missing(essentials), missing(documentTools)];
  const remedy = remedyFor([...lacking, ...lackingForDocuments]);
  if (lacking.length > 0) {
    throw new SetupError(
      `${neededBy} cannot run without ${names(lacking)}. ${obstacle} ${remedy}`,
      EXIT_MACHINE_LACKS,
    );
  }
  if (lackingForDocuments.length > 0) {
    say(
      `Warning: without ${names(lackingForDocuments)}, reports may get no PDF. Everything else works. ${obstacle} ${remedy}`,
    );
  }
}

/**
 * Installs each group apart, so that a document tool that is not to be had costs no essential.
 *
 * @param {Requirement[][]} groups
 * @returns {string} The reason, should anything still be missing.
 */
function install(groups) {
  if (findProgram('apt-get') === undefined) return 'Set-up can install only with apt-get.';
  say(
    `These packages are to be installed with apt-get, as root: ${packagesOf(groups.flat()).join(' ')}`,
  );
  const apt = openApt();
  if (apt === undefined) return 'This user has no right to install packages.';
  for (const group of groups) {
    say(`Installing ${names(group)}. This can take a few minutes.`);
    apt.install(packagesOf(group));
  }
  return 'apt-get did not provide that; its messages are above.';
}

/** @param {Requirement[]} requirements */
function remedyFor(requirements) {
  const packages = packagesOf(requirements);
  return findProgram('apt-get') === undefined
    ? `Install what Debian calls ${packages.join(', ')} with this system's package manager, then run \`npm run setup\`.`
    : `Run this, or have an administrator run it, then run \`npm run setup\`:\n${commandsToType(packages)}`;
}

/** @param {Requirement[]} requirements */
function missing(requirements) {
  return requirements.filter(({ isPresent }) => !isPresent());
}

/** @param {Requirement[]} requirements */
function packagesOf(requirements) {
  return [...new Set(requirements.map(({ debianPackage }) => debianPackage))];
}

/** @param {Requirement[]} requirements */
function names(requirements) {
  return requirements.map(({ name }) => name).join(', ');
}

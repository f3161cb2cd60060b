import { folderOf, resolvePath } from './files.ts';
import type { Findings } from './findings.ts';

export const NOT_FROM_A_REGISTRY = 'only packages from a registry are installed';
export const OTHER_INDEX = "only the lab's own index is used";

const WITH_A_VALUE =
  /^(-[rceift]|--(requirement|constraint|editable|(extra-)?index-url|find-links|trusted-host|target|prefix|root|(no|only)-binary|hash|python|upgrade-strategy|progress-bar|root-user-action|cache-dir|timeout|retries|use-feature|use-deprecated|config-settings|global-option|platform|proxy))$/;
/** These change how pip talks or where it puts things, and not what the code gets. */
const HARMLESS =
  /^(-[qUvIy]+|-t|--(quiet|verbose|upgrade.*|user|system|yes|hash|require-hashes|(no-)?cache.*|force-reinstall|ignore-installed|progress-bar|root-user-action|break-system-packages|disable-pip-version-check|no-warn.*|no-input|prefer-binary|target|timeout|retries|trusted-host))$/;

/** A requirement as PEP 508 has it: "dask[array]>=2024.1; python_version >= '3.10'". */
export function addRequirement(found: Findings, requirement: string, where: string): void {
  const [, name, version] =
    /^([a-z\d][\w.-]*(?:\s*\[[^\]]*\])?)\s*([<>=!~(;].*|)$/i.exec(
      requirement.trim().slice(0, 1000),
    ) ?? [];
  if (name !== undefined && version !== undefined) {
    found.add('packages', name, version, where);
    return;
  }
  const isElsewhere = /[/\\@]|^\./.test(requirement);
  found.leaveOut(
    where,
    requirement,
    isElsewhere ? NOT_FROM_A_REGISTRY : 'it is not a requirement that pip reads',
  );
}

export function readRequirements(found: Findings, path: string): void {
  let pending = '';
  for (const [index, line] of `${found.text(path)}\n`.split('\n').entries()) {
    pending += line.replace(/(^|\s)#.*/, '').trimEnd();
    if (line.trimEnd().endsWith('\\') && pending.endsWith('\\')) {
      pending = pending.slice(0, -1);
      continue;
    }
    addRequirementLine(found, pending, folderOf(path), `${path}, line ${index + 1}`);
    pending = '';
  }
}

export function addRequirementLine(
  found: Findings,
  line: string,
  folder: string,
  where: string,
): void {
  const text = line.replace(/\s+/g, ' ').trim();
  const options = text.search(/(^| )--?[a-z]/i);
  const requirement = options < 0 ? text : text.slice(0, options);
  if (requirement) addRequirement(found, requirement, where);
  if (options >= 0) addPipArguments(found, wordsOf(text.slice(options)), folder, where);
}

/** What follows `pip install`. */
export function addPipArguments(
  found: Findings,
  words: readonly string[],
  folder: string,
  where: string,
): void {
  const rest = words.values();
  for (const word of rest) {
    if (!word.startsWith('-')) {
      addRequirement(found, word, where);
      continue;
    }
    const [, option = word, attached] = /^(--[\w-]+(?==)|-[rceif])=?(.+)$/.exec(word) ?? [];
    const value = attached ?? (WITH_A_VALUE.test(option) ? (rest.next().value ?? '') : '');
    const typed = `${option} ${value}`;
    if (/^(-r|--requirement)$/.test(option)) {
      const path = resolvePath(folder, value);
      if (path !== undefined && found.files.paths.includes(path)) readRequirements(found, path);
      else found.leaveOut(where, typed, "the paper's folder has no such file");
    } else if (/^(-e|--editable)$/.test(option)) found.leaveOut(where, typed, NOT_FROM_A_REGISTRY);
    else if (/^(-[if]|--(.*index.*|find-links))$/.test(option))
      found.leaveOut(where, typed, OTHER_INDEX);
    else if (!HARMLESS.test(option)) found.leaveOut(where, typed, 'a manifest has no such option');
  }
}

/** Split at spaces outside quotes, and with the quotes removed. */
export function wordsOf(text: string): string[] {
  return (text.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'),
  );
}

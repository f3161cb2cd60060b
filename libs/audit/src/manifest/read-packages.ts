import { oneLine, type Manifest, type Pins } from '@replab/contracts';
import { collect, entriesOf, tableAt } from './entries.ts';
import {
  INTERPRETERS,
  MAX_PACKAGES,
  packageId,
  readInterpreter,
  readName,
  readVersion,
  type Interpreter,
  type PackageTable,
} from './notation.ts';
import type { Source } from './source.ts';

const RUNTIME_KEYS = [...INTERPRETERS, 'cuda', 'network'];
const INTERPRETER_EXAMPLES = { python: '3.11.7', r: '4.4.1', node: '22.11.0' };
const PACKAGE_EXAMPLES = {
  packages: 'numpy = "2.1.0"',
  r_packages: 'ggplot2 = "3.5.1"',
  npm_packages: 'lodash = "4.17.21"',
  conda_packages: 'samtools = "1.21"',
};

const notA = (what: string, typed: string | undefined) =>
  typed === undefined
    ? `must be ${what}, in quotes`
    : `is "${oneLine(typed, 60)}", which is not ${what}`;

export function readRuntime(source: Source): Manifest['runtime'] {
  const runtime: { [Key in Interpreter | 'cuda']?: string } & { network: boolean } = {
    network: false,
  };
  const seen = new Set<string>();
  for (const [typedKey, value] of Object.entries(tableAt(source, 'runtime'))) {
    const path = ['runtime', typedKey];
    const key = typedKey.toLowerCase();
    if (seen.has(key)) throw source.refuse(path, 'is given twice', 'Keep one of the two.');
    seen.add(key);
    const typed = typeof value === 'boolean' ? String(value) : source.text(path, value)?.trim();
    const isOff = /^(false|no|off|none)$/i.test(typed ?? '');
    const interpreter = INTERPRETERS.find((name) => name === key);
    if (interpreter) {
      const version = typed === undefined ? undefined : readInterpreter(interpreter, typed);
      if (version === undefined) {
        throw source.refuse(
          path,
          notA('a version', typed),
          `Write it like ${key} = "${INTERPRETER_EXAMPLES[interpreter]}".`,
        );
      }
      if (version !== '*') runtime[interpreter] = version;
    } else if (key === 'cuda') {
      if (isOff || typed === '') continue;
      const version = /^=* *v?(\d{1,3}(\.\d{1,4}){0,2})$/i.exec(typed ?? '')?.[1];
      if (version === undefined)
        throw source.refuse(
          path,
          notA('a version', typed),
          'Write cuda = "12.4", or cuda = "none".',
        );
      runtime.cuda = version;
    } else if (key === 'network') {
      runtime.network = /^(true|yes|on)$/i.test(typed ?? '');
      if (!runtime.network && !isOff)
        throw source.refuse(
          path,
          'must be true or false',
          'Write network = true, or leave it out.',
        );
    } else {
      throw source.refuseUnknown(
        path,
        RUNTIME_KEYS,
        RUNTIME_KEYS.find((known) => known !== 'r' && key.startsWith(known)),
      );
    }
  }
  return runtime;
}

export function readPackages(source: Source, table: PackageTable): Pins {
  const example = `Write it like ${PACKAGE_EXAMPLES[table]}`;
  return collect(
    source,
    entriesOf(source, table, MAX_PACKAGES),
    ({ name: typedName, path, value }) => {
      const name = readName(table, typedName);
      if (name === undefined)
        throw source.refuse(
          path,
          "is not a package's name",
          `${example}, with no option, URL or path.`,
        );
      if (table === 'packages' && name === 'python')
        throw source.refuse(path, 'is not a package', 'Move it under [runtime].');
      const typed = source.text(path, value);
      const version = typed === undefined ? undefined : readVersion(table, typed);
      if (version === undefined) {
        throw source.refuse(
          path,
          notA('a version', typed),
          `${example}, or give a range such as ">=1.2", or "*" for any.`,
        );
      }
      return [name, version];
    },
    (name) => packageId(table, name),
  );
}

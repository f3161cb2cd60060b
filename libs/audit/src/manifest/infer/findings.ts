import { decodeText, formatBytes, oneLine, plural, type Manifest } from '@replab/contracts';
import {
  extrasOf,
  MAX_PACKAGES,
  packageId,
  readInterpreter,
  readName,
  readVersion,
  withExtras,
  type Interpreter,
  type PackageTable,
} from '../notation.ts';
import type { PaperFiles } from './files.ts';

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_TOTAL_BYTES = 4 * 1024 * 1024;
const MAX_NOTES = 50;

type Pin = readonly [name: string, version: string];

/** What has been learnt of a paper's needs so far. `where` is a place for a note to name. */
export class Findings {
  private readonly runtime: Partial<Record<Interpreter, string>> = {};
  private readonly pins = {
    packages: new Map<string, Pin>(),
    r_packages: new Map<string, Pin>(),
    npm_packages: new Map<string, Pin>(),
    conda_packages: new Map<string, Pin>(),
  };
  /** Packages whose version depends on the platform in a way that one pin cannot say. */
  private readonly conditional = new Set<string>();
  private readonly notes = new Set<string>();
  private readonly opened = new Set<string>();
  private bytesRead = 0;

  constructor(readonly files: PaperFiles) {}

  note(sentence: string): void {
    this.notes.add(oneLine(sentence, 400));
  }

  leaveOut(where: string, what: string, why: string): void {
    // A URL may carry a token, and notes are published.
    const shown = oneLine(what.slice(0, 1000).replace(/\/\/[^/\s]*@/g, '//'), 100);
    this.note(`${where}: "${shown}" was left out, because ${why}.`);
  }

  /** A file's bytes, the first time that it is asked for. */
  open(path: string): Uint8Array | undefined {
    if (this.opened.has(path)) return undefined;
    this.opened.add(path);
    const bytes = this.files.read(path);
    if (!bytes) {
      this.note(`${path} was not read, so what it needs is not known.`);
    } else if (bytes.length > MAX_FILE_BYTES || this.bytesRead + bytes.length > MAX_TOTAL_BYTES) {
      this.note(
        `${path} was not read: the limits are ${formatBytes(MAX_FILE_BYTES)} a file and ${formatBytes(MAX_TOTAL_BYTES)} in all.`,
      );
    } else {
      this.bytesRead += bytes.length;
      return bytes;
    }
    return undefined;
  }

  text(path: string): string {
    return decodeText(this.open(path) ?? new Uint8Array());
  }

  /** The first version stands, unless it is a range and a later one is not. */
  interpreter(name: Interpreter, typed: string, where: string): void {
    const version = readInterpreter(name, typed);
    if (version === undefined) {
      this.leaveOut(where, `${name} ${typed}`, 'that is not a version');
      return;
    }
    if (version === '*') return;
    const held = this.runtime[name];
    if (held === undefined || (!isExact(held) && isExact(version))) this.runtime[name] = version;
    else if (isExact(version) && !`${held}.`.startsWith(`${version}.`)) {
      this.leaveOut(where, `${name} ${typed}`, `${held} was asked for first`);
    }
  }

  has(table: PackageTable, name: string): boolean {
    return this.pins[table].has(packageId(table, name));
  }

  /** The first version stands, as for an interpreter. */
  add(table: PackageTable, typedName: string, typedVersion: string, where: string): void {
    const typed = `${typedName} ${typedVersion === '*' ? '' : typedVersion}`;
    const name = readName(table, typedName);
    const version = readVersion(table, typedVersion);
    if (
      name === undefined ||
      version === undefined ||
      (table === 'packages' && name === 'python')
    ) {
      this.leaveOut(where, typed, "it is not a registry's name and version");
      return;
    }
    const pins = this.pins[table];
    const id = packageId(table, name);
    const [heldName = name, held = '*'] = pins.get(id) ?? [];
    if (!pins.has(id) && pins.size >= MAX_PACKAGES) {
      this.note(`Packages after the first ${MAX_PACKAGES} of a registry were left out.`);
      return;
    }

    const fullName =
      table === 'packages' ? withExtras(name, [...extrasOf(heldName), ...extrasOf(name)]) : name;
    if (held !== version && held.includes(';') && version.includes(';')) {
      this.conditional.add(id);
      this.note(
        `${where}: ${id} has different versions under different markers, so it was left unpinned.`,
      );
    }
    const isFirmer = held === '*' || (!isExact(held) && isExact(version));
    const isUnpinned = table === 'packages' && this.conditional.has(id);
    pins.set(id, [fullName, isUnpinned ? '*' : isFirmer ? version : held]);
    if (!isUnpinned && !isFirmer && version !== '*' && version !== held)
      this.leaveOut(where, typed, `${held} was asked for first`);
  }

  result(): { manifest: Manifest; notes: string[] } {
    const pins = (table: PackageTable) => Object.fromEntries(this.pins[table].values());
    const notes = [...this.notes].slice(0, MAX_NOTES);
    if (this.notes.size > MAX_NOTES)
      notes.push(
        `And ${plural(this.notes.size - MAX_NOTES, 'more note')} on what the paper needs.`,
      );
    const manifest = {
      runtime: { ...this.runtime, network: false },
      packages: pins('packages'),
      r_packages: pins('r_packages'),
      npm_packages: pins('npm_packages'),
      conda_packages: pins('conda_packages'),
      datasets: {},
      outputs: {},
      claims: [],
    };
    return { manifest, notes };
  }
}

const isExact = (version: string) => /^\d[^*]*$/.test(version);

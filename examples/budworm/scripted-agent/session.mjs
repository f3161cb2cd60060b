// What a session is told, and how it reads and leaves files.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** @typedef {{ outcome: string, summary: string, grade?: string, phases?: Phase[] }} Outcome */
/** @typedef {{ id: string, title: string }} Phase */

export const step = process.env.REPLAB_STEP ?? '';
export const phase = process.env.REPLAB_PHASE ?? '';
export const attempt = process.env.REPLAB_ATTEMPT ?? '1';

/** @param {Outcome} outcome */
export function finish(outcome) {
  const summary = `${outcome.summary} (scripted agent)`;
  console.log(summary);
  write('/session/outcome.json', JSON.stringify({ ...outcome, summary }));
}

/**
 * A file's text, or nothing when an earlier step did not leave it.
 * @param {string} path
 */
export function read(path) {
  return existsSync(path) ? readFileSync(path, 'utf8') : '';
}

/**
 * @param {string} path
 * @returns {unknown}
 */
export function readJson(path) {
  return existsSync(path) ? JSON.parse(read(path)) : undefined;
}

/**
 * @param {string} path
 * @param {string} text
 */
export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/**
 * The text that the script brings with it for a path in the project.
 * @param {string} path
 */
export function prepared(path) {
  return readFileSync(new URL(`files/${path}`, import.meta.url), 'utf8');
}

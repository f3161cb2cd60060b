import { stripVTControlCharacters } from 'node:util';
import { pypiName } from '@replab/audit/manifest';
import { tail, type AuditFailure, type Pins } from '@replab/contracts';
import type { RunResult } from '@replab/sandbox';
import { diskFull, failure, NETWORK_REMEDY } from './failures.ts';

const EXCERPT_LINES = 20;
const EXCERPT_LENGTH = 2000;
const STATUS = String.raw`(?:40[1378]|429|5\d\d)\b`;

const DISK_FULL = /No space left on device|ENOSPC|Disk quota exceeded/i;
/** How uv, pip, npm, micromamba, R and git speak of a registry that did not serve them. */
const NOT_SERVED = new RegExp(
  [
    "replab's proxy",
    'Failed to fetch|error sending request|could not be queried|error decoding response body',
    'Max retries exceeded|ProxyError|Read timed out|IncompleteRead|operation timed out',
    'Connection (?:refused|reset|timed out|broken|closed)|Network is unreachable',
    "(?:Could not|Couldn't) (?:resolve (?:host|proxy)|connect to)|failure in name resolution",
    'certificate verify failed|invalid peer certificate|SSL certificate problem',
    'Download error \\(\\d+\\)|Subdir \\S+ not loaded|Unable to retrieve repodata|Transfer finalized, status',
    'download of package \\S+ failed|unable to access index',
    `npm (?:error|ERR!) code (?:E${STATUS}|ECONN|ETIMEDOUT|EAI_AGAIN|ENOTFOUND|ENETUNREACH|\\w*(?:CERT|SIGNATURE|TIMEOUT|FETCH_ERROR))`,
    `(?:HTTP (?:error|status(?: was)?)|(?:server|client|returned) error)[ :('"]*${STATUS}`,
  ].join('|'),
  'i',
);

export interface Outcome extends RunResult {
  readonly stdout: string;
  /** Both streams. */
  readonly log: string;
}

export function excerptOf({ log }: Outcome): string {
  const lines = stripVTControlCharacters(log).trim().split(/\r?\n/);
  return tail(lines.slice(-EXCERPT_LINES).join('\n'), EXCERPT_LENGTH);
}

/** The log on one line, since tools wrap their sentences. */
export function sentencesOf({ log }: Outcome): string {
  return stripVTControlCharacters(log).replace(/[\s│]+/g, ' ');
}

export function notServed(what: string, excerpt: string): AuditFailure {
  return failure('fetch-failure', `The lab could not fetch ${what}.`, NETWORK_REMEDY, excerpt);
}

/** What went wrong with a failed step, if it was the disk or the network. */
export function labsFault(what: string, outcome: Outcome): AuditFailure | undefined {
  if (DISK_FULL.test(outcome.log)) return diskFull(excerptOf(outcome));
  const refused = outcome.hosts.find(({ allowed }) => !allowed);
  if (refused) {
    return failure(
      'fetch-failure',
      `The lab could not fetch ${what}: ${refused.host} does not resolve, or is on a private network.`,
      'If it is a private host that is to be trusted, add it to allow_hosts under [sandbox] in replab.toml.',
      excerptOf(outcome),
    );
  }
  return NOT_SERVED.test(sentencesOf(outcome)) ? notServed(what, excerptOf(outcome)) : undefined;
}

export function named(name: string, pin = '*'): string {
  return pin === '*' ? name : `${name} ${pin}`;
}

export function listed(pins: Pins): string {
  return Object.entries(pins)
    .map(([name, pin]) => named(name, pin))
    .join(', ');
}

/** Those of the pins that a tool's complaint mentions, or all of them if it mentions none. */
export function mentioned(pins: Pins, complaint: string): string {
  const plain = complaint.toLowerCase().replace(/[-_.]+/g, '-');
  const words = new Set(plain.match(/@?\w[\w/-]*\w|\w/g));
  const some = Object.entries(pins).filter(([name]) => words.has(pypiName(name)));
  return listed(some.length > 0 ? Object.fromEntries(some) : pins);
}

export function unavailable(what: string, registry: string, excerpt?: string): AuditFailure {
  return failure(
    'package-unavailable',
    `${what} cannot be had from ${registry}.`,
    'Check the name, and in manifest.toml pin a version that is published for this interpreter.',
    excerpt,
  );
}

export function conflict(what: string, excerpt?: string): AuditFailure {
  return failure(
    'dependency-conflict',
    `These requirements cannot all be met: ${what}.`,
    'In manifest.toml, pin versions that work together.',
    excerpt,
  );
}

export function unbuilt(what: string, excerpt: string): AuditFailure {
  return failure(
    'build-failure',
    `${what} could not be built and installed.`,
    'In manifest.toml, pin the interpreter that it was made for, or a version that comes ready built.',
    excerpt,
  );
}

/** A tool ended well, and yet what is there is not what was pinned. */
export function replaced(name: string, pin: string, version: string | undefined): AuditFailure {
  return failure(
    'package-unavailable',
    `${named(name, pin)} was asked for, but ${version ?? 'no version of it'} was installed.`,
    'In manifest.toml, pin a version that is published and that the other packages accept.',
  );
}

import {
  MAX_UNBACKED_PROSE,
  oneLine,
  type Claim,
  type Measurement,
  type Result,
  type UnbackedProse,
} from '@replab/contracts';
import { inWords, judgedClaims, macroValues, type Judged } from '../report/claim-words.ts';
import { valuesOfClaim, valuesOfOutput, type ClaimValues } from './backing.ts';
import { figuresIn, Values, valuesIn, type Figure } from './figures.ts';
import { sentencesOf, type LabMacros, type Sentence } from './latex-prose.ts';
import { overclaimIn } from './overclaims.ts';
import {
  countsSomething,
  isGivenAsOurs,
  isStatedAsFact,
  mayBeResult,
  latitudeOf,
  speaksOfThePaper,
  subjectOf,
} from './wording.ts';

export interface ProseEvidence {
  /** The texts of `final/report.tex` and of what it may input, by their paths in the project. */
  readonly report: ReadonlyMap<string, string>;
  readonly result: Result;
  readonly claims: readonly Claim[];
  readonly measurements: readonly Measurement[];
  /** The texts of the outputs that the lab's own run made. */
  readonly outputs: readonly string[];
  /** What else the lab has told the report's author, such as a claim's former value. */
  readonly told?: readonly string[];
  readonly paper?: string;
  /** The texts of the Assistant's own results, reports and logs, by path. */
  readonly unverified?: ReadonlyMap<string, string>;
}

/** Gravest first. */
const KINDS = ['unread', 'verdict', 'passed-off', 'nowhere', 'unverified', 'paper-only'] as const;
/** Past this many numbers, the rest of a report is not read. */
const MAX_FIGURES = 5000;
const SMALL_COUNT = 100;
const EXCERPT = { before: 120, length: 240 };
const MAX_REASON_LENGTH = 400;

interface Finding {
  readonly kind: (typeof KINDS)[number];
  readonly reason: string;
}

interface Backing {
  readonly claims: readonly ClaimValues[];
  readonly verified: Values;
  readonly paper: Values;
  readonly unverified: readonly (readonly [string, Values])[];
}

/** The results and verdicts in a report's prose that the evidence does not back, gravest first. */
export function findUnbackedProse(evidence: ProseEvidence): UnbackedProse[] {
  const { report, result, outputs, told = [], paper = '', unverified = [] } = evidence;
  const judged = judgedClaims(evidence);
  const reasons = judged.flatMap(([, { control }]) => control?.reason ?? []);
  const backing: Backing = {
    claims: judged.map(valuesOfClaim),
    verified: new Values(
      outputs.flatMap(valuesOfOutput).concat([...told, ...reasons].flatMap(valuesIn)),
    ),
    paper: new Values(valuesIn(paper)),
    unverified: [...unverified].map(([path, text]) => [path, new Values(valuesOfOutput(text))]),
  };
  const items: UnbackedProse[] = [];
  let figures = 0;
  for (const sentence of sentencesOf(report, labMacros(result, judged))) {
    figures += sentence.text.match(/\d+(?:\.\d+)?/g)?.length ?? 0;
    if (figures > MAX_FIGURES) {
      const { path, line, text } = sentence;
      const reason = `From here on the report was not checked: it has over ${MAX_FIGURES} numbers.`;
      items.unshift({ path, line, text: oneLine(text), kind: 'unread', reason });
      break;
    }
    items.push(...findingsIn(sentence, result, backing));
  }
  return KINDS.flatMap((kind) => items.filter((item) => item.kind === kind)).slice(
    0,
    MAX_UNBACKED_PROSE,
  );
}

function labMacros(result: Result, judged: readonly Judged[]): LabMacros {
  const values = new Map<string, string>([['labresult ', inWords(result)]]);
  for (const one of judged) {
    for (const [name, text] of Object.entries(macroValues(one))) {
      values.set(`${name} `, '').set(`${name} ${one[0].id}`, text);
    }
  }
  return (name, id) => values.get(`${name} ${id}`);
}

/** One item for each kind of fault in the sentence, at the line of its first number. */
function findingsIn(sentence: Sentence, result: Result, backing: Backing): UnbackedProse[] {
  const { path, line, text } = sentence;
  const found: (Finding & { start: number })[] = figuresIn(text).flatMap((figure) => {
    const finding = mayBeResult(text, figure) ? findingOn(sentence, figure, backing) : undefined;
    return finding ? { ...finding, start: figure.start } : [];
  });
  const reason = overclaimIn(text, result, backing.claims);
  if (reason) found.push({ kind: 'verdict', reason, start: text.search(/\S/) });

  return KINDS.flatMap((kind) => {
    const alike = found.filter((finding) => finding.kind === kind);
    const start = alike[0]?.start;
    if (start === undefined) return [];
    const from = start > EXCERPT.before ? text.indexOf(' ', start - EXCERPT.before) : 0;
    return {
      path,
      line: line + text.slice(0, start).split('\n').length - 1,
      text: oneLine(from > 0 && from < start ? `…${text.slice(from)}` : text, EXCERPT.length),
      kind,
      reason: oneLine([...new Set(alike.map((one) => one.reason))].join(' '), MAX_REASON_LENGTH),
    };
  });
}

function findingOn(sentence: Sentence, figure: Figure, backing: Backing): Finding | undefined {
  const { text, before } = sentence;
  const { printed, value, step, percent } = figure;
  const { claims, verified, paper, unverified } = backing;
  const latitude = latitudeOf(text, figure);
  if (claims.some(({ measured }) => measured.has(figure, latitude))) return undefined;

  const isWhole = step === 1 && !percent;
  const isOurs = isGivenAsOurs(text, figure);
  const subject = isWhole ? subjectOf(text, figure) : undefined;
  const isOfClaim = claims.some(({ claim }) => claim.id.toLowerCase() === subject);
  const isCount = isWhole && (!(isOurs || isOfClaim) || countsSomething(text, figure));
  // A count is a result only if it is large, and not round as a setting would be.
  if (isCount && (Math.abs(value) < SMALL_COUNT || /^[^1-9]*\d\d?[0,\s]*$/.test(printed))) {
    return undefined;
  }

  const isDerived = claims.some(({ derived }) => derived.has(figure, latitude));
  const stated = claims.find(({ claimed }) =>
    claimed.has(figure, { unsigned: latitude.unsigned ?? false }),
  );
  if (stated) {
    const isBound = stated.claim.expected === undefined || latitude.bound;
    if (isBound || isCount || /(?:±|\bby|tolerance(?: of)?)\s*$/.test(text.slice(0, figure.start)))
      return undefined;
    if (!isOurs && !standsAlone(sentence, figure, stated)) return undefined;
    const how = isOurs ? 'is given as measured, but is' : 'is given with no word that it is';
    const reason = `${printed} ${how} the paper's value for ${stated.claim.id}; the lab measured ${stated.shown.replace('—', 'nothing')}.`;
    return { kind: 'passed-off', reason };
  }
  if (isDerived || verified.has(figure, latitude)) return undefined;

  const inPaper = paper.has(figure, latitude);
  if (inPaper && !isOurs && (isCount || speaksOfThePaper(before + text))) return undefined;
  const [file] = unverified.find(([, values]) => values.has(figure, latitude)) ?? [];
  if (file !== undefined) {
    const reason = `${printed} is in ${file}${inPaper ? ' and the paper' : ''}, but in nothing that the lab verified.`;
    return isCount ? undefined : { kind: 'unverified', reason };
  }
  return inPaper
    ? {
        kind: 'paper-only',
        reason: `${printed} is only in the paper, and is not given as the paper's.`,
      }
    : {
        kind: 'nowhere',
        reason: `${printed} is in no evidence, nor in the paper or the Assistant's results.`,
      };
}

/** A refuted value stated as a fact, in a paragraph that does not give what was measured. */
function standsAlone(sentence: Sentence, figure: Figure, stated: ClaimValues): boolean {
  const { before, text, paragraph } = sentence;
  const isMeasured = (other: Figure) =>
    (other.step < 1 || other.printed === stated.shown) && stated.measured.has(other);
  return (
    stated.verdict === 'not-replicated' &&
    isStatedAsFact(text, figure, before) &&
    !figuresIn(paragraph).some(isMeasured)
  );
}

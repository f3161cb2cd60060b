import { decodeText, oneLine } from '@replab/contracts';
import {
  lookUpIn,
  MAX_OUTPUT_BYTES,
  overTheLimit,
  parseOutput,
  type Lookup,
  type Place,
} from './output.ts';

const MAX_JSON_LINES = 100;

/** Commas and points are taken whole, so that "0,913" is refused later and not read as 0. */
const NUMBER = String.raw`[-+\u2212]?(?:\d(?:[\d,.]{0,60}\d)?(?:\.(?=[eE][-+]?\d))?|\.\d{1,60})(?:[eE][-+]?\d{1,4}| ?[×x*] ?10(?:\^[-+]?\d{1,4}|⁻?[⁰¹²³⁴-⁹]{1,4}))?(?!\d)(?: ?%)?`;
const WORD = String.raw`(?:[Tt]rue|TRUE|[Ff]alse|FALSE|-?(?:nan|NaN|[Ii]nf(?:inity)?)|NA|None|null|NULL)\b`;
/** How NumPy, PyTorch and R wrap a single value when they print it. */
const WRAPPER = String.raw`(?:(?:np\.\w{1,12}|array|tensor|Decimal)\(|\[1\] +)?["']?`;
const VALUE = `${WRAPPER}(?<value>${NUMBER}|${WORD})`;
const ALONE = new RegExp(String.raw`^\[?${VALUE}["']?\)?\]?$`, 'u');
const GAP = String.raw`(?:[ \t\u00A0"'*:=≈|,]|[-=]>| [-–—] | (?:is|was|of)(?=[ :])){1,100}`;

/** Finds a claim's value in what a program printed: JSON, a line of JSON, or a label in prose. */
export function lookUpPrinted(claim: Place, bytes: Uint8Array | undefined): Lookup {
  const { output, key } = claim;
  if (!bytes) return { fault: `No block named ${output} ran, and no such file was written.` };
  if (bytes.length > MAX_OUTPUT_BYTES) return overTheLimit(claim);
  const text = decodeText(bytes)
    .replace(/\p{Cc}\[[\d;]{0,20}m/gu, '')
    .trim();
  if (!text) return { fault: `${output} is empty; have it print the value.` };
  if (!key) {
    const value = ALONE.exec(text)?.groups?.['value'];
    const fault = `${output} is not a single value but "${oneLine(text, 60)}"; give the claim a key.`;
    return value === undefined ? { fault } : { value };
  }

  const whole = inJson(text, claim);
  if (whole) return whole;
  // JSON that is spread over the last lines, after some prose.
  const opening = text.lastIndexOf('\n{\n');
  const closing = opening < 0 ? undefined : inJson(text.slice(opening + 1), claim);
  if (closing && 'value' in closing) return closing;

  const lines = text.split('\n').reverse();
  const fault = `${output} has no number after "${key}"; it ends "${oneLine(lines[0] ?? '', 80)}".`;
  return inLines(lines, claim, 'gu') ?? inLines(lines, claim, 'giu') ?? closing ?? { fault };
}

/** Undefined if the text is not a JSON object or list. */
function inJson(text: string, claim: Place): Lookup | undefined {
  if (!/^[{[]/.test(text) || !/[}\]]$/.test(text)) return undefined;
  try {
    return lookUpIn(parseOutput(text), claim);
  } catch {
    return undefined;
  }
}

function inLines(lines: readonly string[], claim: Place, flags: string): Lookup | undefined {
  const label = (claim.key.replace(/[ :=]+$/, '') || claim.key)
    .replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')
    .replace(/ +/g, '[ \\t]{1,100}');
  const labelled = new RegExp(String.raw`(?<![\p{L}\p{N}_])${label}${GAP}${VALUE}`, flags);
  let jsonLines = 0;
  for (const line of lines) {
    const found =
      /^[{[].*[}\]]\s*$/.test(line) && jsonLines++ < MAX_JSON_LINES && inJson(line.trim(), claim);
    if (found && 'value' in found) return found;
    if (line.search(labelled) < 0) continue;
    return { value: [...line.matchAll(labelled)].at(-1)?.groups?.['value'] };
  }
  return undefined;
}

// What the English around a number says of it.
import type { Figure, Latitude } from './figures.ts';

const words = (pattern: string, flags = 'i') => new RegExp(pattern.replaceAll(' ', '\\s+'), flags);

const PLACE = words(
  String.raw`(?:\b(?:tables?|tab\.|fig(?:ure)?s?\.?|sec(?:tion)?s?\.?|eq(?:uation|n)?s?\.?|appendix|chapter|theorem|lemma|algorithm|pages?|pp?\.|lines?|phase|step|round|attempt|event|job|claim|experiment|study|seeds?|version|release|commit|revision|doi:?|arxiv:?|isbn|issn)|§)\s*\(?(?:[\d.]+(?:,|-+|–| and| to)\s*)*$`,
);
const SOFTWARE =
  /\b(?:R|python|numpy|scipy|pandas|(?:py)?torch(?:vision)?|tensorflow|jax|keras|scikit-learn|sklearn|statsmodels|matplotlib|transformers|xgboost|lme4|node(?:\.js)?|julia|matlab|stata|sas|cuda|cudnn|gcc|ubuntu|debian|slurm|llama|claude|gemini|apache|cc[ -]by)(?:\s+\(?|\s*[=>]=\s*)$/i;
const SETTING = words(
  String.raw`\b(?:learning rate|lr|dropout|weight decay|momentum|temperature|batch size|step size|threshold|significance level|beta_[12])(?: (?:of|is|was|to|at|set))*\s*=?\s*$`,
);
const UNIT = words(
  String.raw`^[\s-]*(?:pt|mm|cm|em|ex|[KMGT]i?B|[GM]Hz|m?s|sec(?:ond)?s?|min(?:ute)?s?|h|(?:[GC]PU[ -])?hours?|days?|cores?|tokens)\b(?!\.[de])`,
);
const LEVEL = words(String.raw`^\s*(?:\S+[ -])?(?:CIs?|intervals?|confidence|credible|level)\b`);
const COMPARED = words(
  String.raw`(?:[<>≤≥]=?|\b(?:than|within|under|over|below|above|at (?:most|least)|up to|nearly|almost))\s*$`,
);
const SIZE = words(
  String.raw`\b(?:d(?:rop|ecreas|eclin|iffer)|f[ae]ll|los[est]|reduc|low|less|small|wors|below|short|gap|magnitude|absolute|negative|minus)|\|`,
);

const FOUND = String.raw`measur(?:e|ed|es)|obtain(?:ed|s)?|f(?:ind|inds|ound)|g[eo]t|gets|observed?|estimated?|computed?|achieve[ds]?|reach(?:ed|es)?|recover(?:ed)?|reproduced|replicated|confirm(?:ed)?`;
const OURS = String.raw`\b(?:(?:we|I|lab|replab)(?: (?!to\b)\w+){0,2} (?:${FOUND})|ours?|measured|reproduced|this (?:replication|re-?run)|the re-?run|re-?running)\b`;
const THEIRS = String.raw`\[citation\]|\bet al\b|\b(?:paper|article|preprint|authors?|they|theirs?|original(?:ly)?|publish\w*|report(?:ed|s)|claim(?:s|ed)?|print(?:ed|s)|quote[ds]|state[ds]|expect\w*|target|goal|aim\w*|tried|attempt\w*|study)\b`;
const CONTRAST = String.raw`\b(?:against|than|vs|versus|instead|compared|from|below|above|short|with(?:in)?|near|close|not|never|where(?:as)?|while|but)\b|n't`;
const CUE = words(`(?<ours>${OURS})|(?<theirs>${THEIRS})|${CONTRAST}`, 'gi');
const ATTRIBUTED = words(THEIRS);
const THEIRS_AFTER = words(
  String.raw`^\s*\(?\s*(?:(?:that|which|of|in|by|from|is|was|the|given)\s+){0,3}(?:${THEIRS})`,
);
const AGREES_AFTER = words(
  String.raw`^[^,.;]{0,12},?\s*(?:(?:just |exactly )?as|matching|which matches|confirming|(?:in line|in agreement|consistent) with) (?:in )?(?:the )?(?:${THEIRS})`,
);
const DENIED_AFTER = words(String.raw`^[^,.;(]{0,30}(?:\b(?:can)?not\b|n['’]t)`);
const RESERVED = words(`${THEIRS}|${CONTRAST}`);
export const DOUBT = words(
  String.raw`\b(?:not|no|none|neither|nor|never|cannot|fail\w*|unable|except\w*|but|only|part(?:ly|ial\w*)|if|whether|unless|when|would|could|might|may|should|must|inconclusive|unsupported|although|though|however|apart|other(?:wise)?|remaining)\b|n['’]t|\?`,
);

function around(text: string, { start, end }: Figure): [string, string] {
  return [text.slice(Math.max(start - 200, 0), start), text.slice(end, end + 80)];
}

/** False for a year, a place in a document, a version, a setting, a length and the like. */
export function mayBeResult(text: string, figure: Figure): boolean {
  const [whole, after] = around(text, figure);
  const before = whole.slice(-60);
  const { printed, value, percent } = figure;
  if (percent) {
    const isShare = value % 5 === 0 && /^\s+of\b/.test(after);
    return !isShare && !([90, 95, 99, 5, 1].includes(value) && LEVEL.test(after));
  }
  return !(
    /^(?:1[89]|20)\d\d$|^0\d/.test(printed) ||
    /^\/\S*[a-z]|^:\d|^\s?×\s?\d/i.test(after) ||
    /(?:\d:|[$€£]|\d\s?×\s?)$/.test(before) ||
    ([0.05, 0.01, 0.001].includes(value) && /\b(?:p\s*[<>≤≥]|alpha\s*=)=?\s*$/i.test(before)) ||
    [PLACE, SOFTWARE, SETTING].some((pattern) => pattern.test(before)) ||
    UNIT.test(after)
  );
}

/** A whole number that counts what the next word names, or is part of "3 of 4". */
export function countsSomething(text: string, figure: Figure): boolean {
  const [before, after] = around(text, figure);
  const goesOn = /^\s+(?:as|and|but|which|against|in|on|for|with|where\w*|while|units?)\b/i;
  return (
    /\bof\s+(?:the|all)\s+$|\d\s+of\s+$|\/$/.test(before) ||
    (/^[\s-]+\p{L}|^\//u.test(after) && !goesOn.test(after))
  );
}

export function latitudeOf(text: string, figure: Figure): Latitude {
  return { bound: COMPARED.test(around(text, figure)[0].slice(-20)), unsigned: SIZE.test(text) };
}

/** Whether the sentence gives the number as something that this replication found. */
export function isGivenAsOurs(text: string, figure: Figure): boolean {
  const [whole, after] = around(text, figure);
  const before = whole.split(/[;&]/).at(-1) ?? '';
  const cue = [...before.matchAll(CUE)].at(-1);
  if (!cue?.groups?.['ours'] || THEIRS_AFTER.test(after) || DENIED_AFTER.test(after)) return false;
  if (DOUBT.test(before.slice(Math.max(cue.index - 20, 0), cue.index + cue[0].length)))
    return false;
  // The words speak of the first value after them, or of a list that begins there.
  const between = before.slice(cue.index + cue[0].length);
  return !/\d\.\d|\d%/.test(between.replace(/(?:[\d.]+%?(?:,|,?\s+and)\s+)+$/, ''));
}

export function speaksOfThePaper(text: string): boolean {
  return ATTRIBUTED.test(text);
}

/** Whether the number is stated as a plain fact: "It is 0.93", or "It is 0.93, as published". */
export function isStatedAsFact(text: string, figure: Figure, earlier: string): boolean {
  const [before, after] = around(text, figure);
  if (DOUBT.test(text) || RESERVED.test(before)) return false;
  return AGREES_AFTER.test(after) || (!RESERVED.test(after) && !ATTRIBUTED.test(earlier));
}

/** The word of which the number is the value, as "total" in "The total is 14". */
export function subjectOf(text: string, figure: Figure): string | undefined {
  const stated = /([\w.-]+)\s*(?:=|\s(?:is|was|comes to|came to))\s*$/;
  return stated.exec(around(text, figure)[0].slice(-80))?.[1]?.toLowerCase();
}

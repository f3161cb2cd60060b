import { extname, parse } from 'node:path';

/** Of twins such as x.Rmd and x.md, the earlier kind is the source and the later is made from it. */
const EXTENSIONS = ['.qmd', '.rmd', '.myst', '.ipynb', '.md', '.markdown'];

const HOUSEKEEPING =
  /^(?:readme|licen[cs]e|copying|notice|change_?log|changes|history|news|release[-_]?notes|contributing|contributors|authors|maintainers|code[-_]of[-_]conduct|security|support|governance|citation|todo|cran-comments|(?:issue|pull_request)_template)(?:[._-][a-z]{2}(?:[-_](?:cn|tw|br|pt|us|gb))?)?$|^licen[cs]e-/i;

export interface Choice {
  readonly papers: readonly string[];
  /** The folder is one submission, and all else in it serves its paper. */
  readonly submission: boolean;
  /** What stands for the folder if nothing in or under it is a paper. */
  readonly readme?: string | undefined;
}

/** Which of the files in one folder are papers, by their names. */
export function choosePapers(files: readonly string[]): Choice {
  const documents = sources(files);
  const called = (stem: string) => documents.find((name) => stemOf(name).toLowerCase() === stem);
  const papers = documents.filter((name) => !HOUSEKEEPING.test(stemOf(name)));
  const only = papers.length === 1 ? papers[0] : undefined;
  const readme = called('readme');
  const hasManifest = files.some((name) => name.toLowerCase() === 'manifest.toml');
  const described = called('index') ?? called('main') ?? (papers.length === 0 ? readme : only);
  const paper = called('paper') ?? (hasManifest ? described : undefined);
  if (paper !== undefined) return { papers: [paper], submission: true };
  return { papers, submission: false, readme };
}

function sources(files: readonly string[]): string[] {
  const rank = (name: string) => EXTENSIONS.indexOf(extname(name).toLowerCase());
  const documents = files.filter((name) => rank(name) >= 0).sort();
  const best = new Map<string, string>();
  for (const name of documents.sort((a, b) => rank(a) - rank(b))) {
    // What knitr, Quarto and nbconvert leave behind, as in x.knit.md.
    const stem = stemOf(name).replace(/\.(?:knit|utf8|html|out|nbconvert)$/, '');
    const twin = best.get(stem);
    if (twin === undefined || rank(twin) === rank(name)) {
      if (twin === undefined || name.length < twin.length) best.set(stem, name);
    }
  }
  return [...best.values()];
}

function stemOf(name: string): string {
  return parse(name).name;
}

import type { Language } from '@replab/contracts';

const ALIASES: readonly (readonly [Language, RegExp])[] = [
  ['python', /^(?:py|i?python|xpython)(?:[23](?:\.\d+)?)?$/],
  ['r', /^(?:r|rscript|ir|splus)$/],
  ['shell', /^(?:sh|bash|zsh|ksh|shell|shell-?script)$/],
  ['javascript', /^(?:js|javascript|node|nodejs|mjs|cjs)$/],
];

/** Programming languages that an author may expect to run, unlike `json` or `console`. */
const UNSUPPORTED = new Set(
  `julia jl matlab octave stata sas spss mathematica wolfram maple sage gap stan jags sql c cpp c++
  rcpp cuda cython fortran fortran95 f90 rust go java scala kotlin groovy csharp c# fsharp swift
  haskell ocaml clojure lisp scheme racket elixir lua perl ruby php typescript ts ojs powershell
  pwsh bat fish awk gnuplot lean coq`.split(/\s+/),
);

export function languageOf(hint: string): Language | undefined {
  return ALIASES.find(([, alias]) => alias.test(hint))?.[0];
}

export function isUnsupported(hint: string): boolean {
  return UNSUPPORTED.has(hint);
}

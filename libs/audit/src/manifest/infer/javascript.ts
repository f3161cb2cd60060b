import jsTokens from 'js-tokens';
import type { Findings } from './findings.ts';

const NODES_OWN = new Set(
  `assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel
  dns domain events fs http http2 https inspector module net os path perf_hooks process punycode
  querystring readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm
  wasi worker_threads zlib`.split(/\s+/),
);

export function readJavaScript(found: Findings, code: string, where: string): void {
  const tokens = [...jsTokens(code)].filter(
    ({ type }) => !/WhiteSpace|LineTerminator|Comment/.test(type),
  );
  for (const [index, { type, value }] of tokens.entries()) {
    if (type !== 'StringLiteral' && type !== 'NoSubstitutionTemplate') continue;
    const before = tokens
      .slice(Math.max(0, index - 3), index)
      .map((token) => token.value)
      .join(' ');
    const isCall =
      /(^|[^.] )(require|import) \($/.test(before) && /^[),]$/.test(tokens[index + 1]?.value ?? '');
    if (!isCall && !/(^| )(from|import)$/.test(before)) continue;
    const specifier = value.slice(1, -1);
    const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
    if (!/^([./#]|node:)/.test(specifier) && !NODES_OWN.has(name)) {
      found.add('npm_packages', specifier.includes(':') ? specifier : name, '*', where);
    }
  }
}

import { expect, it } from 'vitest';
import { scriptCommand } from './script-command.ts';

// The conformance suite runs these commands, with scripts saved on Windows among them.
it.each([
  ['', ['sh']],
  ['echo no shebang\n#!/bin/bash\n', ['sh']],
  ['#!\necho an empty shebang\n', ['sh']],
  ['#!/bin/bash\n', ['/bin/bash']],
  ['#! /bin/bash \t-e \n', ['/bin/bash', '-e']],
  ['#!/usr/bin/env python3 -u\n', ['/usr/bin/env', 'python3', '-u']],
  ['\uFEFF#!/usr/bin/env python3\r\n', ['/usr/bin/env', 'python3']],
  ['#!/usr/bin/env -S Rscript -e "a b"\n', ['/usr/bin/env', '-S', 'Rscript -e "a b"']],
])('a script that starts %j is given to %j', (head, interpreter) => {
  expect(scriptCommand('/w/a script', Buffer.from(head))).toEqual([...interpreter, '/w/a script']);
});

it('runs a compiled program itself, and never one of that name on the PATH', () => {
  const head = Buffer.from('\x7fELF\x02\x01');
  expect(scriptCommand('/agent/run', head)).toEqual(['/agent/run']);
  expect(scriptCommand('run', head)).toEqual(['./run']);
});

it('does not let a file name become an option', () => {
  expect(scriptCommand('-c', Buffer.from('true'))).toEqual(['sh', './-c']);
});

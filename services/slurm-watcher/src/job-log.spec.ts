import { expect, it } from 'vitest';
import { joinLogs, logsOf } from './job-log.ts';

const base64 = (text) => Buffer.from(text).toString('base64');
const scrub = (text) => text.replaceAll('SECRETVALUE', '[NAME]');

it('a long log keeps both ends, and no half of a secret at either cut', () => {
  const logs = logsOf({ folder: '/job' }, undefined);
  const filler = 'x'.repeat(logs.keepBytes - 11);
  const ends = [`Start${filler}SECRET`, `VALUE${filler}Finish`].map(base64);
  const text = joinLogs(logs, new Map([['log-0', ['9000000', ...ends].join('\n')]]), scrub);
  expect(text.replace(/x+/g, 'x')).toBe('Startx\n[about 7951424 bytes left out]\nxFinish');
});

it("of a large array's logs, those that matter most are kept, and the rest are counted", () => {
  const order = Array.from({ length: 60 }, (_, task) => task);
  const logs = logsOf({ folder: '/job' }, order);
  expect(logs.files.at(0).path).toBe('/job/logs/10.log');
  const reply = new Map([['log-49', `4\n${base64('Oops')}`]]);
  expect(joinLogs(logs, reply, scrub)).toBe(
    '[replab] The logs of 10 more tasks are left out.\n[replab] Task 59\nOops\n',
  );
});

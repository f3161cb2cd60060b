import { expect, it } from 'vitest';
import { NoAnswer } from '../../../../libs/eventlog/src/failover.ts';
import { failureOf } from './errors.ts';

it("answers 503, with a remedy, when the lab's server is silent", () => {
  expect(failureOf(new NoAnswer(30_000), true)).toMatchObject({
    status: 503,
    refusal: { code: 'lab-unreachable', remedy: expect.stringContaining('try again') },
  });
});

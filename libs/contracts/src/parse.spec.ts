import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { Envelope, EVENT_DATA, EVENT_TYPE_PREFIX, safeParse } from './index.ts';

it('gives what the schema gives, before it is compiled and after', () => {
  const recorded = readFileSync(
    new URL('../../../test/releases/example-1.json', import.meta.url),
    'utf8',
  );
  const events = JSON.parse(recorded).messages['replab.log.replication.budworm'].map((text) =>
    JSON.parse(text),
  );
  const cases = events.flatMap((event) => {
    const schema = EVENT_DATA[event.type.slice(EVENT_TYPE_PREFIX.length)];
    return [[Envelope, event], ...(schema ? [[schema, event.data]] : [])];
  });
  expect(cases.length).toBeGreaterThan(50);
  for (const [schema, value] of cases) {
    const spoilt = Object.keys(value).flatMap((key) =>
      [undefined, -1, ''].map((odd) => ({ ...value, [key]: odd })),
    );
    const agree = () => {
      for (const one of [value, { ...value, unknown: 1 }, ...spoilt]) {
        const [ours, theirs] = [safeParse(schema, one), schema.safeParse(one)];
        expect([ours.data, ours.error?.issues]).toEqual([theirs.data, theirs.error?.issues]);
      }
    };
    agree();
    for (let use = 0; use <= 100; use++) safeParse(schema, value);
    agree();
  }
});

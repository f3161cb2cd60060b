import { expect } from 'vitest';

/** The refusal that some work ends in. The test fails if the work succeeds, or fails otherwise. */
export async function refusalOf(work) {
  const error = await Promise.resolve()
    .then(() => (typeof work === 'function' ? work() : work))
    .then(
      (value) => expect.unreachable(`It was accepted: ${JSON.stringify(value)?.slice(0, 200)}`),
      (thrown) => thrown,
    );
  if (error.name !== 'Refusal') throw error;
  expect(error.remedy).toMatch(/\w/);
  return error;
}

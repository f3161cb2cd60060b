import { expect, it, onTestFinished, vi } from 'vitest';
import { Output } from '../terminal.ts';
import { stepsOf } from './progress.ts';

function shown(isTTY, total, stepMs) {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const written = [];
  const err = new Output({ isTTY, write: (text) => written.push(text) }, { NO_COLOR: '1' });
  const step = stepsOf(err, 'Rebuilding', total);
  for (let done = 0; done < total; done++) {
    vi.advanceTimersByTime(stepMs);
    step();
  }
  return written;
}

it('writes a line for each tenth to a pipe', () => {
  const counts = shown(false, 100, 200).map((line) => /^Rebuilding .* (\d+)\/100\n$/.exec(line)[1]);
  expect(counts.map(Number)).toEqual([10, 20, 30, 40, 50, 60, 70, 80, 90]);
});

it('redraws one line on a terminal, and leaves it empty', () => {
  expect(shown(true, 3, 1000)).toEqual([
    expect.stringMatching(/^\r.*Rebuilding .* 1\/3$/),
    expect.stringMatching(/^\r.*Rebuilding .* 2\/3$/),
    '\r\x1b[2K',
  ]);
});

it('shows nothing of work that ends within a second', () => {
  expect(shown(false, 100, 9)).toEqual([]);
});

export type Jobs = Record<string, () => unknown>;

export const median = (values: number[]): number =>
  values.toSorted((left, right) => left - right)[values.length >> 1] ?? Number.NaN;

export async function timed(action: () => unknown): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** The median of each measure. They take turns, so that a busy moment falls on them all alike. */
export async function interleaved(
  measures: Record<string, () => Promise<number>>,
  rounds: number,
): Promise<Map<string, number>> {
  const entries = Object.entries(measures).map(([name, measure]) => ({ name, measure, times: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { measure, times } of entries) times.push(await measure());
  }
  return new Map(entries.map(({ name, times }) => [name, median(times)]));
}

export const timeJobs = (jobs: Jobs, rounds: number): Promise<Map<string, number>> =>
  interleaved(Object.fromEntries(Object.entries(jobs).map(([name, job]) => [name, () => timed(job)])), rounds);

/** For a property whose runs are slow or cheap: its own number of them, unless the environment names one. */
export function seeded(runs: number) {
  return { numRuns: Number(process.env.BATON_TEST_RUNS ?? runs) };
}

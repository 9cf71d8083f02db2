/** How many seeded cases to run: a slice, or the full count under `npm run test:soak`. */
export function seeded(slice: number, full: number) {
  return { numRuns: Number(process.env.BATON_TEST_RUNS ?? (process.env.BATON_TEST_SOAK ? full : slice)) };
}

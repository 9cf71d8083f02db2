/** An agent's meter rounds, and so shows 60% a little early. The notice waits until that much is really used. */
export function isPast(tokens: number, window: number, shown: number, handoffAt: number): boolean {
  return shown >= handoffAt && 100 * tokens >= handoffAt * window;
}

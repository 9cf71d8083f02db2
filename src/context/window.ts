// Chooses a session's window from the sizes that the user, the agent and earlier compactions give.
import type { Agent, AgentHomes } from '../adapters/agent';
import type { Reading } from '../adapters/reading';
import { homeOf } from '../adapters/registry';
import type { Identity, WindowSize } from '../adapters/sessions';
import type { Config } from '../base/config';
import { msg } from '../base/message';

const OVERSHOOTING_TURNS = 2;

export interface MeterOptions {
  homes?: AgentHomes;
  contextWindow?: Config['contextWindow'];
}

export interface WindowChoice {
  window: WindowSize | undefined;
  candidates: WindowSize[];
}

/** The most reliable size that is large enough for the token counts read. `correct` may put a better one first. */
export async function windowOf(
  agent: Agent,
  { name, cwd }: Pick<Identity, 'name' | 'cwd'>,
  reading: Reading,
  { homes, contextWindow }: MeterOptions,
  correct?: (expected: WindowSize | undefined, home: string) => Promise<WindowSize | undefined>,
): Promise<WindowChoice> {
  const home = homeOf(agent, homes);
  const stated = await agent.sessions.windows(reading, home, cwd);
  const chosen =
    typeof contextWindow === 'object'
      ? (contextWindow[reading.model ?? ''] ?? contextWindow[name ?? agent.id])
      : contextWindow;
  const own: WindowSize[] = chosen ? [{ size: chosen, source: 'setting', detail: msg`set by your contextWindow` }] : [];
  const expected = stated.find((size) => holds(size, reading));
  const corrected = await correct?.(expected, home);
  const candidates = [...own, ...(corrected ? [corrected] : []), ...stated];
  return { window: candidates.find((size) => holds(size, reading)), candidates };
}

/** A window smaller than a token count of the session is wrong, whatever its source. */
export function holds({ size, isSoft }: WindowSize, { tokens, turns }: Reading): boolean {
  return (isSoft ? turns.slice(0, -OVERSHOOTING_TURNS) : [tokens ?? 0, ...turns]).every((count) => count <= size);
}

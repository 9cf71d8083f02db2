// What a run needs of whatever plays the agent.
import type { Run } from '../run';

export interface Turn {
  run: Run;
  prompt: string;
  /** The session to go on with. Without it, a fresh one begins. */
  resume: string | undefined;
  /** What may still be spent, in US dollars. */
  budget: number | null;
  /** Without the API keys. */
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  onEvent: (event: EngineEvent) => void;
}

/** `busy` passes by itself; `refused` needs the user, as a bad key does; `spent` is the end of the budget or window. */
export type Trouble = 'busy' | 'refused' | 'spent' | 'other';

export type EngineEvent =
  | { type: 'alive' }
  | { type: 'session'; id: string }
  | { type: 'said'; text: string }
  | { type: 'tool-began'; id: string; what: string }
  | { type: 'tool-ended'; id: string }
  | { type: 'denied'; what: string }
  /** Of the whole session so far. */
  | { type: 'cost'; usd: number }
  /** It is `final` if the turn ends with it. Otherwise the agent is trying again by itself. */
  | { type: 'trouble'; kind: Trouble; message: string; final: boolean; retryAfterMs?: number };

export interface Engine {
  name: string;
  /** The program that must be installed. */
  program: string;
  /** Whether its sessions hear of the threshold by themselves. If not, the run interrupts them to say so. */
  tellsOfThreshold: boolean;
  reportsCost: boolean;
  /** A session survives any interruption, under an id that the run gives it. The prompt then only opens it. */
  keepsConversation: boolean;
  /** Resolves when the turn has ended, for whatever reason. */
  play(turn: Turn): Promise<void>;
  /** For an agent whose output leaves its denials out. */
  denialsIn?(transcript: string): Promise<string[]>;
}

export function troubleOf(status: number | undefined, message: string): Trouble {
  const text = `${status ?? ''} ${message}`;
  if (/\b429\b/.test(text) && !/quota/i.test(text)) return 'busy';
  if (/\b40[123]\b|api.key|unauthori[sz]ed|authenticat|not logged in|credit balance|insufficient.quota/i.test(text)) {
    return 'refused';
  }
  return /\b(?:429|5\d\d)\b|rate.limit|usage limit|limit reached|overload|high demand|too many requests|connect|network|timed? ?out/i.test(
    text,
  )
    ? 'busy'
    : 'other';
}

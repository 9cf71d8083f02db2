// How an unattended run drives an agent's command, which takes the prompt on standard input and prints JSON Lines.
import { english, type Text } from '../base/message';

export interface Headless {
  /** As in `--engine`. The journal stores it. */
  id: string;
  name: string;
  program: string;
  /** Its sessions are notified at the handoff threshold. Otherwise the run interrupts them to ask for a handoff. */
  notifiesAtThreshold: boolean;
  reportsCost: boolean;
  /** The sandbox in which it runs any command, for an agent that has no list of allowed commands. */
  sandbox?: string;
  /** Variables that it must not inherit. */
  unsets?: string[];
  argumentsOf: (options: HeadlessOptions) => string[];
  eventsOf: (record: unknown) => EngineEvent[];
  /** For an agent whose output does not report denied commands. */
  denialsIn?: (transcript: string) => Promise<string[]>;
}

export interface HeadlessOptions {
  allow: readonly string[];
  model: string | null;
  /** The session to resume. Undefined starts a new one. */
  resume: string | undefined;
  /** The remaining budget, in US dollars. */
  budget: number | null;
  /** The variables that Baton's MCP server must inherit. */
  variables: readonly string[];
}

/** `busy` is temporary. `refused` needs the user, as for a key or credit. `spent`: the budget or window is used up. */
export type EngineErrorKind = 'busy' | 'refused' | 'spent' | 'other';

export type EngineEvent =
  | { type: 'alive' }
  | { type: 'session'; id: string }
  | { type: 'said'; text: string }
  | { type: 'tool-began'; id: string; what: string }
  | { type: 'tool-ended'; id: string }
  | { type: 'denied'; what: string }
  /** The total for the session so far. */
  | { type: 'cost'; usd: number }
  /** A `final` error ends the turn. After any other, the agent retries by itself. */
  | { type: 'error'; kind: EngineErrorKind; message: Text; final: boolean; retryAfterMs?: number };

const REFUSED = /\b40[123]\b|api.key|unauthori[sz]ed|authenticat|not logged in/i;
/** No wait ends these, unlike a usage limit or a quota "for" some rate. An agent may give all of them the same code. */
const UNPAID = /credit balance|insufficient.quota|quota exceeded(?! for)|out of credits|spend cap/i;
const BUSY =
  /\b(?:429|5\d\d)\b|rate.limit|usage limit|limit reached|overload|capacity|high demand|too many requests|connect|network|timed? ?out/i;

export function classifyError(status: number | undefined, message: Text): EngineErrorKind {
  const text = `${status ?? ''} ${english(message)}`;
  if (UNPAID.test(text)) return 'refused';
  if (/\b429\b/.test(text)) return 'busy';
  if (REFUSED.test(text)) return 'refused';
  return BUSY.test(text) ? 'busy' : 'other';
}

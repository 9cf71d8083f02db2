// One call of the hook: which agent made it, and what it says.
import { addContext, parseCommonInput } from '../../adapters/common/hook-protocol';
import type { Answers, HookInput, Hooks } from '../../adapters/hooks';
import { HOOKS } from '../../adapters/registry';

export interface HookCall extends HookInput {
  /** Undefined if Baton does not know the agent. */
  caller: Hooks | undefined;
  /** If so, the agents that the transcript may yet show it to be. */
  candidates: Hooks[];
  cwd: string;
}

export interface HookOptions {
  /** The connector that wrote the hook. Hooks from release 0.1.0 do not say. */
  connector?: string | undefined;
  /** Overrides the agent's working folder. */
  folder?: string | undefined;
}

/** What any agent that speaks the common protocol can safely be told. It is never kept from stopping. */
const UNKNOWN_CALLER: Answers = { start: addContext, prompt: addContext, tool: addContext };

/** Undefined for invalid input and for events that need no answer. */
export function parseCall(input: unknown, { connector, folder }: HookOptions = {}): HookCall | undefined {
  const caller = HOOKS.find((hooks) => hooks.recognises(input, hooks.connector === connector));
  const call = caller ? caller.parse(input, caller.connector === connector) : parseCommonInput(input);
  const candidates = caller ? [] : HOOKS.filter((hooks) => hooks.mayOwnTranscript?.(input));
  return call && { ...call, caller, candidates, cwd: folder ?? call.cwd ?? process.cwd() };
}

export async function hasLostBrief({ moment, caller, transcript }: HookCall): Promise<boolean> {
  return moment === 'prompt' && transcript !== undefined && (await caller?.hasLostBrief?.(transcript)) === true;
}

/** Undefined if the agent accepts no text at this moment. */
export function answerFormat({ caller, moment }: Pick<HookCall, 'caller' | 'moment'>): Answers['start'] {
  return (caller?.answers ?? UNKNOWN_CALLER)[moment];
}

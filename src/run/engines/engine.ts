// The interface between a run and the engine that runs its agent.
import type { EngineEvent, Headless } from '../../adapters/headless';
import type { Text } from '../../base/message';
import type { Run } from '../active-run';

export interface Turn {
  run: Run;
  prompt: string;
  /** The session to resume. Undefined starts a new one. */
  resume: string | undefined;
  /** The remaining budget, in US dollars. */
  budget: number | null;
  /** The environment, without the API keys. */
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  onEvent: (event: EngineEvent) => void;
}

export interface Engine extends Pick<
  Headless,
  'id' | 'program' | 'notifiesAtThreshold' | 'reportsCost' | 'sandbox' | 'denialsIn'
> {
  name: Text;
  /** Any interrupted session can be resumed. The run chooses its id, and the prompt is only its first message. */
  keepsConversation: boolean;
  /** Resolves when the turn has ended, for whatever reason. */
  runTurn(turn: Turn): Promise<void>;
}

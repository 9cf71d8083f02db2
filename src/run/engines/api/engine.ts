// Baton's own agent, on the Messages API. Each step depends only on what is on disk, so any process can resume it.
import { recordReport } from '../../../adapters/reported/reports';
import { ASSUMED_WINDOW } from '../../../anthropic/endpoint';
import type { OfferedTool } from '../../../anthropic/file-tools';
import type { ApiRejection } from '../../../anthropic/request';
import { FileError } from '../../../base/errors';
import { english, msg } from '../../../base/message';
import type { Engine, Turn } from '../engine';
import { ConversationStore, type ReplyEntry } from './conversation';
import { Notices } from './notices';
import { classifyRejection, CUT_OFF, Sender } from './requests';
import { answerCalls, callsIn, resultBlock, SHELL, toolsOf } from './tools';
import { apiTurnOf, isHalting, openConversation, type ApiTurn } from './turn';

const MAX_UNFINISHED = 5;
const NOT_RUN = { content: 'Your reply was cut off, so this was not run.', isError: true };
const CONTINUE = 'Baton: your reply was cut off at its limit. Continue in smaller steps.';

export const api: Engine = {
  id: 'api',
  name: msg`The API engine`,
  program: SHELL,
  notifiesAtThreshold: true,
  reportsCost: false,
  keepsConversation: true,
  runTurn,
};

async function runTurn(given: Turn): Promise<void> {
  const turn = await apiTurnOf(given);
  const tools = toolsOf(turn);
  try {
    const store = await openConversation(turn, tools);
    if (store instanceof ConversationStore) await new AgentLoop(turn, store, tools).run();
    else reportRejection(turn, store);
  } catch (error) {
    if (!(error instanceof FileError && error.problem.file.includes(turn.session))) throw error;
    const message = msg`${error.text} It is left as it is, and a fresh session takes over.`;
    turn.onEvent({ type: 'error', kind: 'spent', message, final: true });
  }
}

function reportRejection({ onEvent, signal }: ApiTurn, rejection: ApiRejection): void {
  const { status, retryAfterMs } = rejection;
  const message = status === null ? rejection.message : `${status} ${english(rejection.message)}`;
  if (!signal.aborted) {
    onEvent({ type: 'error', kind: classifyRejection(rejection), message, final: true, retryAfterMs });
  }
}

class AgentLoop {
  private readonly sender: Sender;
  private readonly notices: Notices;

  constructor(
    private readonly turn: ApiTurn,
    private readonly store: ConversationStore,
    private readonly tools: readonly OfferedTool[],
  ) {
    this.sender = new Sender(turn, store);
    this.notices = new Notices(turn, store);
  }

  async run(): Promise<void> {
    const { turn, notices } = this;
    const { history } = this.store;
    await notices.featureListChanges();
    // After a system message the API accepts only a reply.
    if (!history.reply && history.messages.at(-1)?.role === 'user') await notices.append([]);
    for (;;) {
      if (history.reply && !(await this.actOn(history.reply))) return;
      if (isHalting(turn)) return;
      const rejection = await this.sender.send();
      if (rejection) {
        reportRejection(turn, rejection);
        return;
      }
    }
  }

  /** Returns whether another request follows. */
  private async actOn(reply: ReplyEntry): Promise<boolean> {
    const { turn, store, notices } = this;
    const { unfinished, messages } = store.history;
    const { stop, content } = reply;
    const say = (text: string): boolean => (turn.onEvent({ type: 'said', text }), false);
    await this.reportUsage(reply);
    const words = content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
    if (words) say(words);

    if (stop === 'refusal') return say('The model refused to continue.');
    if (stop === 'model_context_window_exceeded') {
      turn.onEvent({ type: 'error', kind: 'spent', message: msg`The context window is full.`, final: true });
      return false;
    }
    if (unfinished >= MAX_UNFINISHED) return say(`${unfinished} replies in a row did not finish (${stop ?? ''}).`);
    const mayAppend = messages.at(-1)?.role !== 'system';
    const calls = callsIn(reply);
    if (CUT_OFF.has(stop)) {
      const results = calls.map((call) => resultBlock(call, NOT_RUN));
      if (mayAppend) await notices.append([...results, { type: 'text', text: CONTINUE }]);
      return true;
    }
    if (calls.length > 0) {
      const results = await answerCalls(turn, store, this.tools, reply);
      if (results) await notices.append(results, await notices.featureListChanges());
      return results !== undefined;
    }
    const hasEnded = stop === 'end_turn' || stop === 'stop_sequence' || stop === 'tool_use';
    // A paused turn is continued, and a discarded reply is requested again.
    return !hasEnded || (mayAppend && (await notices.askForHandoff()));
  }

  private async reportUsage({ tokens }: ReplyEntry): Promise<void> {
    const { run, session } = this.turn;
    const { model, window } = this.store.history.start;
    await recordReport(run.project.root, {
      agent: 'Baton',
      session,
      model,
      tokens,
      window: Math.max(window ?? ASSUMED_WINDOW, tokens),
      isAssumed: window === null,
    });
  }
}

// Baton's own agent, on the Messages API. Each step is chosen from what is on disk, so any process can take the next.
import { FileError } from '../../../base/errors';
import { ASSUMED_WINDOW } from '../../../claude/endpoint';
import type { Rejection } from '../../../claude/exchange';
import type { OfferedTool } from '../../../claude/file-tools';
import { recordReport } from '../../../context/report';
import type { Engine, Turn } from '../engine';
import { answerCalls, callsIn, resultBlock } from './calls';
import type { Reply } from './history';
import { Notices } from './notices';
import { openConversation } from './opening';
import { CUT_OFF } from './reply';
import { troubleIn } from './request';
import { Sender } from './sender';
import { isHalting, settingOf, type Setting } from './setting';
import { Store } from './store';
import { SHELL, toolsOf } from './tools';

const MOST_UNFINISHED = 5;
const NOT_RUN = { content: 'Your reply was cut off, so this was not run.', isError: true };
const CARRY_ON = 'Baton: your reply was cut off at its limit. Carry on, in smaller steps.';

export const api: Engine = {
  name: 'The API engine',
  program: SHELL,
  tellsOfThreshold: true,
  reportsCost: false,
  keepsConversation: true,
  play,
};

async function play(turn: Turn): Promise<void> {
  const setting = await settingOf(turn);
  const tools = toolsOf(setting);
  try {
    const store = await openConversation(setting, tools);
    if (store instanceof Store) await new Loop(setting, store, tools).run();
    else meet(setting, store);
  } catch (error) {
    if (!(error instanceof FileError && error.problem.file.includes(setting.session))) throw error;
    const message = `${error.message} It is left as it is, and a fresh session takes over.`;
    turn.onEvent({ type: 'trouble', kind: 'spent', message, final: true });
  }
}

function meet({ onEvent, signal }: Setting, rejection: Rejection): void {
  const { status, retryAfterMs } = rejection;
  const message = `${status ?? ''} ${rejection.message}`.trim();
  if (!signal.aborted) onEvent({ type: 'trouble', kind: troubleIn(rejection), message, final: true, retryAfterMs });
}

class Loop {
  private readonly sender: Sender;
  private readonly notices: Notices;

  constructor(
    private readonly setting: Setting,
    private readonly store: Store,
    private readonly tools: readonly OfferedTool[],
  ) {
    this.sender = new Sender(setting, store);
    this.notices = new Notices(setting, store);
  }

  async run(): Promise<void> {
    const { setting, notices } = this;
    const { history } = this.store;
    await notices.lookAtList();
    // After a system message only a reply is legal.
    if (!history.reply && history.messages.at(-1)?.role === 'user') await notices.append([]);
    for (;;) {
      if (history.reply && !(await this.actOn(history.reply))) return;
      if (isHalting(setting)) return;
      const rejection = await this.sender.send();
      if (rejection) {
        meet(setting, rejection);
        return;
      }
    }
  }

  /** Whether another request follows. */
  private async actOn(reply: Reply): Promise<boolean> {
    const { setting, store, notices } = this;
    const { unfinished, messages } = store.history;
    const { stop, content } = reply;
    const say = (text: string): boolean => (setting.onEvent({ type: 'said', text }), false);
    await this.meter(reply);
    const words = content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
    if (words) say(words);

    if (stop === 'refusal') return say('The model refused to go on.');
    if (stop === 'model_context_window_exceeded') {
      setting.onEvent({ type: 'trouble', kind: 'spent', message: 'The context window is full.', final: true });
      return false;
    }
    if (unfinished >= MOST_UNFINISHED) return say(`${unfinished} replies in a row did not finish (${stop ?? ''}).`);
    const mayAppend = messages.at(-1)?.role !== 'system';
    const calls = callsIn(reply);
    if (CUT_OFF.has(stop)) {
      const results = calls.map((call) => resultBlock(call, NOT_RUN));
      if (mayAppend) await notices.append([...results, { type: 'text', text: CARRY_ON }]);
      return true;
    }
    if (calls.length > 0) {
      const results = await answerCalls(setting, store, this.tools, reply);
      if (results) await notices.append(results, await notices.lookAtList());
      return results !== undefined;
    }
    const hasEnded = stop === 'end_turn' || stop === 'stop_sequence' || stop === 'tool_use';
    // A paused turn goes on from where it is, and a discarded reply is asked for again.
    return !hasEnded || (mayAppend && (await notices.sendBack()));
  }

  private async meter({ tokens }: Reply): Promise<void> {
    const { run, session } = this.setting;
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

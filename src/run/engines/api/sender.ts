// Gets a conversation's next reply, and puts it on disk.
import type { BetaMessage } from '@anthropic-ai/sdk/resources/beta/messages';
import { FileError } from '../../../base/errors';
import type { Rejection } from '../../../claude/exchange';
import type { Change } from './history';
import { billedOf, contextOf, keptContent, WHOLE } from './reply';
import { isMismatch, kindOf, remedyFor, requestOf, type Thread } from './request';
import type { Setting } from './setting';
import type { Store } from './store';
import { describeDropped, MISMATCH, readTraffic, recordRequest, type RequestRecord } from './traffic';

const CHANGES: Record<Change, string> = {
  drop_block: 'The service finds a thinking block that does not match. From here on it may drop such blocks.',
  'no-threads': 'Threads are not supported here, so this session goes on without.',
  'no-system-messages': 'This model takes no system messages, so notices go as user text.',
};

export class Sender {
  /** In memory only: after a restart nobody knows whether it has been continued. */
  private thread: Thread | undefined;

  constructor(
    private readonly setting: Setting,
    private readonly store: Store,
  ) {}

  /** Undefined if the reply is stored. A reply that is cut short leaves nothing. */
  async send(): Promise<Rejection | undefined> {
    const { run, sdk, endpoint, signal, onEvent } = this.setting;
    const { history, file } = this.store;
    if (!history.extendsLastRequest()) {
      throw new FileError(file, null, 'This conversation has been changed since its last request.');
    }
    const { thread } = this;
    this.thread = undefined;
    const kind = kindOf(history, run.plan.api?.threads === true, thread);
    const request = requestOf(history, kind, thread);
    const outcome = await sdk.exchange(endpoint, request, signal, () => onEvent({ type: 'alive' }));
    if ('reply' in outcome) {
      await this.keep(outcome.reply);
      const dropped = (outcome.reply.input_transformations ?? []).filter(({ type }) => type === 'thinking_dropped');
      await this.record({ kind, ...outcome.timing, failure: null, tokens: billedOf(outcome.reply), dropped });
      return undefined;
    }

    const { rejection, timing } = outcome;
    const failure = isMismatch(rejection) ? MISMATCH : String(rejection.code ?? rejection.status ?? 'cut_short');
    await this.record({ kind, ...timing, failure, tokens: null, dropped: [] });
    const remedy = signal.aborted ? undefined : remedyFor(rejection, kind, history);
    if (remedy === undefined) return rejection;
    if (remedy !== 'replay') {
      await this.store.append({ type: 'change', change: remedy, because: run.masked(rejection.message) });
      run.log(CHANGES[remedy]);
    }
    return this.send();
  }

  private async keep(reply: BetaMessage): Promise<void> {
    const { history } = this.store;
    const { id, stop_reason: stop } = reply;
    const content = keptContent(reply);
    const digest = history.digestWith(content);
    await this.store.append({ type: 'reply', stop, tokens: contextOf(reply), content, digest });
    const isAsServiceHolds = WHOLE.has(stop) && content.length > 0 && content.length === reply.content.length;
    if (isAsServiceHolds) this.thread = { id, count: history.messages.length };
  }

  private async record(request: Omit<RequestRecord, 'session'>): Promise<void> {
    const { run, session } = this.setting;
    await recordRequest(run.home, run.id, { session, ...request });
    if (request.dropped.length === 0) return;
    const { dropped } = await readTraffic(run.home, run.id);
    if (describeDropped(dropped) === describeDropped(run.state.dropped ?? {})) return;
    run.log(`Thinking blocks dropped by the service so far: ${describeDropped(dropped)}.`);
    await run.save({ dropped });
  }
}

// Appends notices to a conversation: the handoff threshold, and changes to the task's state.
import type { BetaContentBlockParam, BetaMessageParam } from '@anthropic-ai/sdk/resources/beta/messages';
import { isPastThreshold } from '../../../adapters/reading';
import { handoffSteps } from '../../../agent/handoff-instructions';
import type { FeatureListState } from '../../../agent/hook/cache';
import { readFeatureListChanges } from '../../../agent/hook/feature-list-changes';
import { readUserUpdates } from '../../../agent/hook/notices';
import sentBack from '../../../agent/prompts/sent-back.md';
import threshold from '../../../agent/prompts/threshold.md';
import { SessionFinder } from '../../../context/session-finder';
import { readJournal } from '../../../journal/journal';
import { readStateFiles } from '../../../notes/state-files';
import type { ConversationStore } from './conversation';
import type { ApiTurn } from './turn';

/** These models reject a system message in mid-conversation. Any other model is tried. */
const WITHOUT_SYSTEM_MESSAGES = /^claude-(?:3|[a-z]+-4(?!-8)|sonnet-5(?!-\d\b))/;
const CHANGED = 'Baton: the state of the task has changed. Baton’s note at the end of the last user turn quotes how.';

export class Notices {
  private readonly finder: SessionFinder;
  private seen: FeatureListState | undefined;

  constructor(
    private readonly turn: ApiTurn,
    private readonly store: ConversationStore,
  ) {
    this.finder = new SessionFinder(turn.run.project.root);
  }

  /** The changes to the feature list since the last call. The first call only records the list's state. */
  async featureListChanges(): Promise<string[]> {
    const { project } = this.turn.run;
    const [before, state] = [this.seen, await readStateFiles(project)];
    const { seen, messages } = await readFeatureListChanges(
      project,
      state,
      await readJournal(project),
      before,
      'baton',
    );
    this.seen = seen;
    return before ? messages : [];
  }

  /**
   * Appends a user turn with `blocks` and any updates. A system message has the operator's authority, so it contains
   * only Baton's and the user's words. Text that quotes a file, a command or the agent goes into the user turn.
   */
  async append(blocks: readonly BetaContentBlockParam[], quotes: readonly string[] = []): Promise<void> {
    const { project } = this.turn.run;
    const { notified, start, fallbacks } = this.store.history;
    const updates = (await readUserUpdates(project, await readJournal(project))).filter(
      ({ event }) => !notified.has(event),
    );
    const linesOf = (quoting: boolean): string[] =>
      updates.filter(({ quotesOthers }) => quotesOthers === quoting).map(({ line }) => `Baton: ${line}`);
    const notice = await this.handoffNotice('threshold', threshold);
    const quoted = [...quotes, ...linesOf(true)];
    const own = [...linesOf(false), ...(notice === undefined ? [] : [notice])];

    const hasSystem = !fallbacks.has('no-system-messages') && !WITHOUT_SYSTEM_MESSAGES.test(start.model);
    const text = [...quoted, ...(hasSystem ? [] : own)].join('\n\n');
    const content = [...blocks, ...(text ? [{ type: 'text', text } as const] : [])];
    const system = hasSystem ? [...(quoted.length > 0 ? [CHANGED] : []), ...own].join('\n\n') : '';
    const messages: BetaMessageParam[] = [
      ...(content.length > 0 ? [{ role: 'user', content } as const] : []),
      ...(system ? [{ role: 'system', content: system } as const] : []),
    ];
    const events = [...updates.map(({ event }) => event), ...(notice === undefined ? [] : ['threshold'])];
    if (messages.length > 0) await this.store.append({ type: 'messages', messages, told: events });
  }

  /** If a session would end past the threshold without a handoff, asks for one, once. Returns whether it asked. */
  async askForHandoff(): Promise<boolean> {
    const content = await this.handoffNotice('stop', sentBack);
    if (content === undefined) return false;
    await this.store.append({ type: 'messages', messages: [{ role: 'user', content }], told: ['stop', 'threshold'] });
    return true;
  }

  private async handoffNotice(occasion: string, lead: string): Promise<string | undefined> {
    const { run, session } = this.turn;
    const { project } = run;
    // A reviewer's work is discarded, and its last words are its verdict.
    if (this.store.history.notified.has(occasion) || run.state.step?.role === 'reviewer') return undefined;
    const { tokens, window, percent } =
      (await this.finder.sessions(project.config)).find(({ id }) => id === session) ?? {};
    if (!window || !isPastThreshold(tokens ?? 0, window, percent ?? 0, project.config.handoffAt)) return undefined;
    if ((await readJournal(project)).latest('handoff', session)) return undefined;
    return lead + handoffSteps(project, await readStateFiles(project), session, 'baton');
  }
}

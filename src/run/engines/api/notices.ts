// Tells a conversation of the threshold and of changes of state, by appending to it.
import type { BetaContentBlockParam, BetaMessageParam } from '@anthropic-ai/sdk/resources/beta/messages';
import { handoffSteps } from '../../../agent/handoff-steps';
import { listNews } from '../../../agent/hook/list-news';
import type { Seen } from '../../../agent/hook/memo';
import { readNews } from '../../../agent/hook/work-news';
import sentBack from '../../../agent/prompts/sent-back.md';
import threshold from '../../../agent/prompts/threshold.md';
import { isPast } from '../../../context/reading';
import { SessionFinder } from '../../../context/session-finder';
import { readJournal } from '../../../journal/journal';
import { readStateFiles } from '../../../notes/state-files';
import type { Setting } from './setting';
import type { Store } from './store';

/** These are known to refuse a system message among the others. Any other model is tried. */
const WITHOUT_SYSTEM_MESSAGES = /^claude-(?:3|[a-z]+-4(?!-8)|sonnet-5(?!-\d\b))/;
const CHANGED = 'Baton: the state of the task has changed. Baton’s note at the end of the last user turn quotes how.';

export class Notices {
  private readonly finder: SessionFinder;
  private seen: Seen | undefined;

  constructor(
    private readonly setting: Setting,
    private readonly store: Store,
  ) {
    this.finder = new SessionFinder(setting.run.project.root);
  }

  /** What has happened to the feature list since the last call. The first call only takes note of it. */
  async lookAtList(): Promise<string[]> {
    const { project } = this.setting.run;
    const [before, state] = [this.seen, await readStateFiles(project)];
    const { seen, messages } = await listNews(project, state, await readJournal(project), before, 'baton');
    this.seen = seen;
    return before ? messages : [];
  }

  /**
   * Appends a user turn of `blocks` and whatever is new. A system message has the operator's authority, so it holds only
   * Baton's words and the user's; what quotes a file, a command or the agent goes into the user turn before it.
   */
  async append(blocks: readonly BetaContentBlockParam[], quotes: readonly string[] = []): Promise<void> {
    const { project } = this.setting.run;
    const { told, start, changes } = this.store.history;
    const news = (await readNews(project, await readJournal(project))).filter(({ event }) => !told.has(event));
    const linesOf = (quoting: boolean): string[] =>
      news.filter(({ quotesOthers }) => quotesOthers === quoting).map(({ line }) => `Baton: ${line}`);
    const notice = await this.handoffNotice('threshold', threshold);
    const quoted = [...quotes, ...linesOf(true)];
    const own = [...linesOf(false), ...(notice === undefined ? [] : [notice])];

    const hasSystem = !changes.has('no-system-messages') && !WITHOUT_SYSTEM_MESSAGES.test(start.model);
    const text = [...quoted, ...(hasSystem ? [] : own)].join('\n\n');
    const content = [...blocks, ...(text ? [{ type: 'text', text } as const] : [])];
    const system = hasSystem ? [...(quoted.length > 0 ? [CHANGED] : []), ...own].join('\n\n') : '';
    const messages: BetaMessageParam[] = [
      ...(content.length > 0 ? [{ role: 'user', content } as const] : []),
      ...(system ? [{ role: 'system', content: system } as const] : []),
    ];
    const events = [...news.map(({ event }) => event), ...(notice === undefined ? [] : ['threshold'])];
    if (messages.length > 0) await this.store.append({ type: 'messages', messages, told: events });
  }

  /** Sends a session back, once, that would end past the threshold without a handoff. */
  async sendBack(): Promise<boolean> {
    const content = await this.handoffNotice('stop', sentBack);
    if (content === undefined) return false;
    await this.store.append({ type: 'messages', messages: [{ role: 'user', content }], told: ['stop', 'threshold'] });
    return true;
  }

  private async handoffNotice(occasion: string, lead: string): Promise<string | undefined> {
    const { run, session } = this.setting;
    const { project } = run;
    // A reviewer's work is discarded, and its last words are its verdict.
    if (this.store.history.told.has(occasion) || run.state.step?.role === 'reviewer') return undefined;
    const { tokens, window, percent } =
      (await this.finder.sessions(project.config)).find(({ id }) => id === session) ?? {};
    if (!window || !isPast(tokens ?? 0, window, percent ?? 0, project.config.handoffAt)) return undefined;
    if ((await readJournal(project)).latest('handoff', session)) return undefined;
    return lead + handoffSteps(project, await readStateFiles(project), session, 'baton', true);
  }
}

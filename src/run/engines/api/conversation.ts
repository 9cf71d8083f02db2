// A conversation: its entries, the state that results from them, and its append-only file. Each entry is written
// before anything acts on it.
import { createHash } from 'node:crypto';
import { mkdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import type { BetaContentBlockParam, BetaMessageParam } from '@anthropic-ai/sdk/resources/beta/messages';
import type { OfferedTool, ToolResult } from '../../../anthropic/file-tools';
import { BatonError, FileError, ifExists } from '../../../base/errors';
import { numberAt, tryParse } from '../../../base/json';
import { msg } from '../../../base/message';
import { appendRecord, isTorn } from '../../../journal/lines';
import { canonicalJson } from '../../../prefix/view';

/** Every request resends this, so that an update of Baton cannot change a conversation's system prompt or tools. */
export interface StartEntry {
  type: 'start';
  model: string;
  /** Null if the Models API did not give it. */
  window: number | null;
  maxTokens: number;
  thinks: boolean;
  system: string;
  tools: OfferedTool['definition'][];
}

export interface ReplyEntry {
  type: 'reply';
  stop: string | null;
  /** The tokens in context after this reply. */
  tokens: number;
  /** Empty if the reply was discarded. */
  content: BetaContentBlockParam[];
  /** A hash of `system`, `tools` and the messages up to and including this one. */
  digest: string;
}

/** A response to a rejected request. Each is adopted once, for the rest of the conversation. */
export type Fallback = 'drop_block' | 'no-threads' | 'no-system-messages';

export type ConversationEntry =
  | StartEntry
  | ReplyEntry
  /** A user turn, a system message or both. `told` lists the updates and notices that they contain. */
  | { type: 'messages'; messages: BetaMessageParam[]; told: string[] }
  | { type: 'asked'; call: string; question: string }
  /** The tool is about to run. */
  | { type: 'call'; call: string }
  | { type: 'result'; call: string; result: ToolResult }
  | { type: 'change'; change: Fallback; because: string };

export class History {
  readonly messages: BetaMessageParam[] = [];
  readonly notified = new Set<string>();
  readonly fallbacks = new Set<Fallback>();
  /** The last reply, until a message follows it. */
  reply: ReplyEntry | undefined;
  /** The progress of the last reply's tool calls. */
  readonly calls = new Map<string, { question?: string; hasBegun?: true; result?: ToolResult }>();
  /** How many replies in a row have neither ended their turn nor asked for tools. */
  unfinished = 0;
  private answered: { count: number; digest: string } | undefined;

  constructor(readonly start: StartEntry) {}

  apply(entry: Exclude<ConversationEntry, StartEntry>): void {
    if (entry.type === 'messages') {
      this.messages.push(...entry.messages);
      for (const event of entry.told) this.notified.add(event);
      this.reply = undefined;
    } else if (entry.type === 'reply') {
      this.messages.push(...assistantMessages(entry.content));
      this.reply = entry;
      this.calls.clear();
      this.unfinished = entry.stop === 'tool_use' || entry.stop === 'end_turn' ? 0 : this.unfinished + 1;
      this.answered = { count: this.messages.length, digest: entry.digest };
    } else if (entry.type === 'change') {
      this.fallbacks.add(entry.change);
      // The API rejected this message, so no thinking block is bound to it, and it is safe to change.
      if (entry.change === 'no-system-messages') this.turnIntoUserText();
    } else {
      const call = this.calls.get(entry.call) ?? {};
      if (entry.type === 'asked') call.question = entry.question;
      else if (entry.type === 'call') call.hasBegun = true;
      else call.result = entry.result;
      this.calls.set(entry.call, call);
    }
  }

  digestWith(content: ReplyEntry['content']): string {
    return this.digestOf([...this.messages, ...assistantMessages(content)]);
  }

  /** Whether a request made now would extend the last one that was answered, in this process or in another. */
  extendsLastRequest(): boolean {
    return !this.answered || this.digestOf(this.messages.slice(0, this.answered.count)) === this.answered.digest;
  }

  private digestOf(messages: readonly BetaMessageParam[]): string {
    const { system, tools } = this.start;
    return createHash('sha256').update(canonicalJson({ system, tools, messages })).digest('hex');
  }

  private turnIntoUserText(): void {
    const last = this.messages.at(-1);
    if (last?.role !== 'system' || typeof last.content !== 'string') return;
    this.messages.splice(-1, 1, { role: 'user', content: last.content });
  }
}

/** The API rejects an empty message. */
function assistantMessages(content: ReplyEntry['content']): BetaMessageParam[] {
  return content.length > 0 ? [{ role: 'assistant', content }] : [];
}

const FORMAT = 1;

export class ConversationStore {
  private constructor(
    readonly file: string,
    readonly history: History,
    /** Entries are numbered, so that a lost one is noticed. */
    private count: number,
  ) {}

  static async create(file: string, start: StartEntry): Promise<ConversationStore> {
    await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
    await appendRecord(file, { v: FORMAT, n: 0, time: new Date(), ...start });
    return new ConversationStore(file, new History(start), 1);
  }

  /** Returns undefined if the conversation has not started. Throws a `FileError` if it is damaged. */
  static async open(file: string): Promise<ConversationStore | undefined> {
    const lines = ((await ifExists(readFile(file, 'utf8'))) ?? '').split('\n');
    let store: ConversationStore | undefined;
    for (const [index, line] of lines.entries()) {
      const record = tryParse(line);
      if ((numberAt(record, 'v') ?? 0) > FORMAT) {
        throw new BatonError('failed', msg`${file} was written by a newer Baton, and is left untouched. Update Baton.`);
      }
      // A crash cut this record short. Nothing acted on it, and the next record reuses its number.
      if (record === undefined && isTorn(line)) continue;
      const entry = record as ConversationEntry;
      if (numberAt(record, 'n') !== (store?.count ?? 0) || (entry.type === 'start') !== !store) {
        throw new FileError(file, index + 1, msg`This conversation is damaged.`);
      }
      if (entry.type === 'start') store = new ConversationStore(file, new History(entry), 1);
      else store?.remember(entry);
    }
    return store;
  }

  async append(entry: Exclude<ConversationEntry, StartEntry>): Promise<void> {
    await appendRecord(this.file, { v: FORMAT, n: this.count, time: new Date(), ...entry });
    this.remember(entry);
  }

  private remember(entry: Exclude<ConversationEntry, StartEntry>): void {
    this.count++;
    this.history.apply(entry);
  }
}

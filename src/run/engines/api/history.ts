// A conversation's entries, and the state that they add up to.
import { createHash } from 'node:crypto';
import type { BetaContentBlockParam, BetaMessageParam } from '@anthropic-ai/sdk/resources/beta/messages';
import type { OfferedTool, ToolResult } from '../../../claude/file-tools';
import { canonical } from '../../../claude/prefix/view';

/** What a conversation began with. It is resent from here, so that no later Baton can word it otherwise. */
export interface Start {
  type: 'start';
  model: string;
  /** Null if the Models API did not give it. */
  window: number | null;
  maxTokens: number;
  thinks: boolean;
  system: string;
  tools: OfferedTool['definition'][];
}

export interface Reply {
  type: 'reply';
  stop: string | null;
  /** In context after it. */
  tokens: number;
  /** Empty if it was discarded. */
  content: BetaContentBlockParam[];
  /** Of `system`, `tools` and the messages up to and with this one. */
  digest: string;
}

/** Each is made once, and holds for the rest of the conversation. */
export type Change = 'drop_block' | 'no-threads' | 'no-system-messages';

export type Entry =
  | Start
  | Reply
  /** A user turn, a system message or both. `told` names the news in them. */
  | { type: 'messages'; messages: BetaMessageParam[]; told: string[] }
  | { type: 'asked'; call: string; question: string }
  /** The tool is about to run. */
  | { type: 'call'; call: string }
  | { type: 'result'; call: string; result: ToolResult }
  | { type: 'change'; change: Change; because: string };

export class History {
  readonly messages: BetaMessageParam[] = [];
  readonly told = new Set<string>();
  readonly changes = new Set<Change>();
  /** The last reply, until a message follows it. */
  reply: Reply | undefined;
  /** What has become of its tool calls. */
  readonly calls = new Map<string, { question?: string; hasBegun?: true; result?: ToolResult }>();
  /** How many replies in a row have neither ended their turn nor asked for tools. */
  unfinished = 0;
  private answered: { count: number; digest: string } | undefined;

  constructor(readonly start: Start) {}

  apply(entry: Exclude<Entry, Start>): void {
    if (entry.type === 'messages') {
      this.messages.push(...entry.messages);
      for (const news of entry.told) this.told.add(news);
      this.reply = undefined;
    } else if (entry.type === 'reply') {
      this.messages.push(...messageOf(entry.content));
      this.reply = entry;
      this.calls.clear();
      this.unfinished = entry.stop === 'tool_use' || entry.stop === 'end_turn' ? 0 : this.unfinished + 1;
      this.answered = { count: this.messages.length, digest: entry.digest };
    } else if (entry.type === 'change') {
      this.changes.add(entry.change);
      // The service has refused this message, so nothing is bound to it.
      if (entry.change === 'no-system-messages') this.turnIntoUserText();
    } else {
      const call = this.calls.get(entry.call) ?? {};
      if (entry.type === 'asked') call.question = entry.question;
      else if (entry.type === 'call') call.hasBegun = true;
      else call.result = entry.result;
      this.calls.set(entry.call, call);
    }
  }

  digestWith(content: Reply['content']): string {
    return this.digestOf([...this.messages, ...messageOf(content)]);
  }

  /** Whether a request made now would extend the last one that was answered, in this process or in another. */
  extendsLastRequest(): boolean {
    return !this.answered || this.digestOf(this.messages.slice(0, this.answered.count)) === this.answered.digest;
  }

  private digestOf(messages: readonly BetaMessageParam[]): string {
    const { system, tools } = this.start;
    return createHash('sha256').update(canonical({ system, tools, messages })).digest('hex');
  }

  private turnIntoUserText(): void {
    const last = this.messages.at(-1);
    if (last?.role !== 'system' || typeof last.content !== 'string') return;
    this.messages.splice(-1, 1, { role: 'user', content: last.content });
  }
}

/** The service takes no empty message. */
function messageOf(content: Reply['content']): BetaMessageParam[] {
  return content.length > 0 ? [{ role: 'assistant', content }] : [];
}

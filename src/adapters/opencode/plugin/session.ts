// One session in the agent's process: what is recorded of it, and when Baton's hook is called for it.
import path from 'node:path';
import type { AgentId } from '../../agent';
import { sessionFolder } from '../store';
import { canCarry, withText } from './additions';
import { callHook } from './hook-call';
import type { Host, Message, Part, SessionInfo, UserMessage } from './host';
import { RecordFile } from './record-file';
import { Recorder } from './recorder';

/** The agent's modes that cannot edit files. */
const READ_ONLY_MODES = ['plan', 'ask'];

export interface Place {
  agent: AgentId;
  host: Host;
  /** The real path of the working folder, and the folder of its records. */
  cwd: string;
  records: string;
}

export class Session {
  readonly id: string;
  /** The session that the user started. For a subagent, that is another one. */
  readonly main: Session;
  readonly recorder: Recorder;
  isInTurn = false;
  /** The slash command from which the next prompt was expanded. */
  command: string | undefined;
  private readonly file: RecordFile;
  private lastPrompt: UserMessage | undefined;
  /** The text with which Baton has started the turn. */
  private sentBack: string | undefined;
  /** Baton's text, by the id of the message that carries it. */
  private additions: Map<string, string> | undefined;
  private briefed: { message: string; compaction: string | undefined } | undefined;
  /** The last reply before a compaction began. */
  private compactingAfter: { reply: string | undefined } | undefined;

  constructor(
    private readonly place: Place,
    info: SessionInfo,
    parent: Session | undefined,
  ) {
    const { id } = info;
    const folder = parent ? sessionFolder(parent.main.file.path) : place.records;
    this.id = id;
    this.main = parent?.main ?? this;
    this.file = new RecordFile(path.join(folder, `${encodeURIComponent(id)}.jsonl`), {
      type: 'session',
      recordedIn: place.agent,
      id,
      folder: place.cwd,
      parent: parent?.id,
    });
    this.recorder = new Recorder(this.file, info);
  }

  prompted(message: UserMessage, parts: readonly Part[]): void {
    const texts = parts.flatMap((part) => (part.type === 'text' && !part.synthetic ? part.text : []));
    const text = this.command ?? texts.join('\n').trim();
    if (text !== this.sentBack) this.sentBack = undefined;
    this.command = undefined;
    this.lastPrompt = message;
    this.file.append({ type: 'prompt', message: message.id, text: (!this.sentBack && text) || undefined });
  }

  /** The hook is called here and not after a tool, because the agent counts a reply's tokens only when its tools end. */
  async beforeRequest(messages: Message[]): Promise<void> {
    const { reply, compaction } = this.recorder;
    const isForSummary = this.compactingAfter !== undefined && this.compactingAfter.reply === reply?.id;
    const carrier = messages.findLast(canCarry)?.info.id;
    if (isForSummary || carrier === undefined) return;
    const event = this.isInTurn ? 'PostToolUse' : 'UserPromptSubmit';
    this.isInTurn = true;

    const additions = (this.additions ??= await this.file.additions());
    if (compaction !== this.briefed?.compaction) additions.clear();
    const texts: string[] = [];
    // `/undo` can remove the message that has the brief.
    if (compaction !== this.briefed?.compaction || !messages.some(({ info }) => info.id === this.briefed?.message)) {
      const isCompacted =
        additions.size === 0 && messages.some(({ info }) => info.role === 'assistant' && info.summary);
      const source = isCompacted ? 'compact' : messages.length > 1 ? 'resume' : 'startup';
      this.briefed = { message: carrier, compaction };
      if (this.main === this) texts.push(await this.hook('SessionStart', { source }));
    }
    texts.push(await this.hook(event));

    if (texts.some(Boolean)) {
      const text = [additions.get(carrier), ...texts].filter(Boolean).join('\n\n');
      additions.set(carrier, text);
      this.file.append({ type: 'addition', message: carrier, text });
    }
    for (const [index, message] of messages.entries()) {
      const text = additions.get(message.info.id);
      if (text) messages[index] = withText(message, text);
    }
  }

  /** Returns an instruction for the summary. */
  async beforeCompaction(): Promise<string> {
    this.compactingAfter = { reply: this.recorder.reply?.id };
    return this.main === this ? this.hook('PreCompact') : '';
  }

  async afterTurn(): Promise<void> {
    const { isInTurn, recorder } = this;
    this.isInTurn = false;
    if (!isInTurn || this.main !== this) return;
    // The `run` command exits now, and a turn that failed or was interrupted must stay ended.
    const canGoOn = !process.argv.includes('run') && recorder.reply?.finish === 'stop' && !this.sentBack;
    const text = await this.hook('Stop', { stop_hook_active: !canGoOn });
    if (!text || !this.lastPrompt) return;
    this.sentBack = text;
    // Without these, the agent would change to its default mode and model.
    const { agent, model } = this.lastPrompt;
    const body = { agent, model, variant: model.variant, parts: [{ type: 'text', text }] };
    await this.place.host.client.session.promptAsync({ path: { id: this.id }, body });
  }

  async end(): Promise<void> {
    if (this.main === this && this.briefed) await this.hook('SessionEnd');
  }

  private hook(event: string, details: object = {}): Promise<string> {
    return callHook(this.place.agent, {
      hook_event_name: event,
      session_id: this.main.id,
      agent_id: this.main === this ? undefined : this.id,
      transcript_path: this.main.file.path,
      cwd: this.place.cwd,
      permission_mode: READ_ONLY_MODES.includes(this.lastPrompt?.agent ?? '') ? 'plan' : undefined,
      ...details,
    });
  }
}

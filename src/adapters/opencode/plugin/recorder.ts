// Turns the events of one session into records. The agent reports each message and part many times, as it grows.
import { arrayAt, at, stringAt } from '../../../base/json';
import type { AssistantMessage, HostEvent, Part, SessionInfo, Status, ToolState } from './host';
import type { RecordFile } from './record-file';

export class Recorder {
  /** The window of the model in use. */
  window: number | undefined;
  /** The latest message from the model. */
  reply: AssistantMessage | undefined;
  /** The id of the last compaction in this process. */
  compaction: string | undefined;
  private usage: { tokens: number; model: string } | undefined;
  private isCompactingByCount = false;
  private title: string;
  private revertedTo: string | undefined;
  private readonly recorded = new Set<string>();

  constructor(
    private readonly file: RecordFile,
    { title }: SessionInfo,
  ) {
    this.title = title;
  }

  add({ type, properties }: HostEvent): void {
    switch (type) {
      case 'message.updated':
        if (properties.info.role === 'assistant') this.addReply(properties.info);
        break;
      case 'message.part.updated':
        this.addPart(properties.part);
        break;
      case 'message.removed':
        // A prompt makes a revert final. The agent then clears it, just as for `/redo`.
        this.revertedTo = undefined;
        break;
      case 'session.updated':
        this.addInfo(properties.info);
        break;
      case 'session.status':
        this.addStatus(properties.status);
        break;
      case 'todo.updated':
        this.file.append({
          type: 'todos',
          tasks: properties.todos.map(({ content, status }) => ({ text: content, status })),
        });
    }
  }

  private isNew(...key: string[]): boolean {
    return this.recorded.size < this.recorded.add(key.join()).size;
  }

  private addReply(reply: AssistantMessage): void {
    const { id, error, finish, summary, modelID: model } = reply;
    const { total, input, output, cache } = reply.tokens;
    const tokens = total || input + output + cache.read + cache.write;
    this.reply = reply;
    if (error) {
      if (error.name === 'MessageAbortedError' || !this.isNew(id, 'error')) return;
      this.file.append({ type: 'error', text: error.data?.message ?? '', isLimit: error.data?.statusCode === 429 });
    } else if (finish && summary && this.isNew(id)) {
      const autoAt = this.isCompactingByCount ? this.usage?.tokens : undefined;
      this.file.append({ type: 'compaction', id, model: this.usage?.model, autoAt });
      this.compaction = id;
    } else if (finish && tokens > 0 && this.isNew(id)) {
      this.usage = { tokens, model };
      this.file.append({ type: 'usage', tokens, model, window: this.window, endsTurn: finish === 'stop' });
    }
  }

  private addPart(part: Part): void {
    // When a provider refuses a request as too large, its size is unknown.
    if (part.type === 'compaction') this.isCompactingByCount = part.auto && !part.overflow;
    if (part.type === 'tool') this.addTool(part.id, part.tool, part.state);
    if (part.type !== 'text' || part.synthetic || part.messageID !== this.reply?.id || !part.time?.end) return;
    if (this.isNew(part.id)) this.file.append({ type: this.reply.summary ? 'summary' : 'reply', text: part.text });
  }

  private addTool(id: string, tool: string, { status, input, output, error, metadata, time }: ToolState): void {
    if (status === 'pending' || time?.compacted) return;
    if (this.isNew(id)) this.file.append({ type: 'call', id, tool, input });
    if (status === 'running' || !this.isNew(id, 'result')) return;
    const files = tool === 'apply_patch' ? arrayAt(metadata, 'files') : [];
    this.file.append({
      type: 'result',
      id,
      output: output ?? error ?? '',
      isError: status === 'error',
      exit: at(metadata, 'exit'),
      patched: files.flatMap((file) => ['filePath', 'movePath'].flatMap((key) => stringAt(file, key) ?? [])),
    });
  }

  private addInfo({ title, revert }: SessionInfo): void {
    if (title !== this.title) this.file.append({ type: 'title', text: title });
    if (revert?.messageID !== this.revertedTo) this.file.append({ type: 'revert', message: revert?.messageID });
    this.title = title;
    this.revertedTo = revert?.messageID;
  }

  private addStatus(status: Status): void {
    if (status.type === 'idle') this.file.append({ type: 'idle' });
    // The agent may wait for hours until a usage limit resets.
    if (status.type !== 'retry') return;
    const isLimit = /limit|too many requests/i.test(status.action?.reason ?? status.message);
    this.file.append({ type: 'error', text: status.message, isLimit });
  }
}

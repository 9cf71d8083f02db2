// Writes the files of a chat, in the shapes of the recorded one in test/fixtures/transcripts/copilot-chat. Summaries and
// the transcript for hooks follow Copilot Chat's source.
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { recordWindow } from '../../src/adapters/copilot-chat/workspaces';
import { scratchFolder } from './scratch';

const MODEL = { identifier: 'copilot/model-1', metadata: { maxInputTokens: 200_000, maxOutputTokens: 16_000 } };

function append(file: string, record: object) {
  mkdirSync(path.dirname(file), { recursive: true });
  appendFileSync(file, `${JSON.stringify(record)}\n`);
}

export function chatRequest(text: string, extra: object = {}) {
  const request = { requestId: `request_${randomUUID()}`, timestamp: Date.now(), modelId: MODEL.identifier };
  return { ...request, modelState: { value: 0 }, response: [], message: { text }, ...extra };
}

/** What a request has once its turn has ended. */
export function ended(metadata: object = {}, completedAt = Date.now()) {
  return { result: { metadata }, modelState: { value: 1, completedAt } };
}

export class CopilotChat {
  readonly id = randomUUID();
  readonly file: string;
  private last = -1;

  /** Nothing is written until `save` or `logForHooks`. */
  constructor(readonly storage = path.join(scratchFolder('workspaceStorage'), '5f3a9c')) {
    this.file = path.join(storage, 'chatSessions', `${this.id}.jsonl`);
  }

  get hookTranscript() {
    return path.join(this.storage, 'GitHub.copilot-chat', 'transcripts', `${this.id}.jsonl`);
  }

  /** Does what the extension does in a window on these folders. */
  async shownIn(roots: string[], storage = this.storage) {
    await recordWindow({ extensionStorage: path.join(storage, 'baton'), roots });
    return this;
  }

  state(requests: object[]) {
    return { version: 3, responderUsername: '', sessionId: this.id, requests, inputState: { selectedModel: MODEL } };
  }

  /** Starts the log afresh. */
  save(...requests: object[]) {
    mkdirSync(path.dirname(this.file), { recursive: true });
    writeFileSync(this.file, `${JSON.stringify({ kind: 0, v: this.state(requests) })}\n`);
    this.last = requests.length - 1;
    return this;
  }

  log(operation: object) {
    append(this.file, operation);
    return this;
  }

  prompt(text: string, extra: object = {}) {
    this.last++;
    return this.log({ kind: 2, k: ['requests'], v: [chatRequest(text, extra)] });
  }

  /** Sets properties of the last request. */
  set(properties: object) {
    for (const [key, v] of Object.entries(properties)) this.log({ kind: 1, k: ['requests', this.last, key], v });
    return this;
  }

  reply(promptTokens?: number, metadata: object = {}) {
    return this.set(ended({ promptTokens, ...metadata }));
  }

  startForHooks() {
    return this.logForHooks('session.start', { sessionId: this.id, version: 1, vscodeVersion: '1.114.0' });
  }

  logForHooks(type: string, data: object) {
    append(this.hookTranscript, { type, data, timestamp: new Date() });
    return this;
  }
}

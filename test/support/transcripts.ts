// Writes transcripts record by record, in the shapes of the recorded ones in test/fixtures/transcripts.
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';

let started = Date.now();

/** The transcripts of one test count their minutes back from one moment. */
export function restartClock() {
  started = Date.now();
}

/** The time that `at(minutesAgo)` gives to records. */
export function timeAt(minutesAgo: number) {
  return new Date(started - minutesAgo * 60_000).toISOString();
}

abstract class Writer {
  private clock: number | undefined;

  constructor(readonly file: string) {
    mkdirSync(path.dirname(file), { recursive: true });
  }

  raw(text: string) {
    appendFileSync(this.file, text);
    return this;
  }

  /** Dates the records that follow this long ago. */
  at(minutesAgo: number) {
    this.clock = started - minutesAgo * 60_000;
    return this;
  }

  protected get timestamp() {
    return new Date(this.clock ?? Date.now()).toISOString();
  }

  /** Makes the file look last written this long ago. */
  age(minutes: number) {
    const time = new Date(Date.now() - minutes * 60_000);
    utimesSync(this.file, time, time);
    return this;
  }
}

export class ClaudeTranscript extends Writer {
  constructor(
    readonly cwd: string,
    env: NodeJS.ProcessEnv = process.env,
    readonly id = randomUUID(),
  ) {
    const folder = env.CLAUDE_CODE_PROJECT_DIR_NAME ?? cwd.replace(/[^a-zA-Z0-9]/g, '-');
    super(path.join(env.CLAUDE_CONFIG_DIR ?? '', 'projects', folder, `${id}.jsonl`));
  }

  /** The record from which the next one hangs. Setting it to an earlier one is a rewind. */
  head: string | null = null;

  record(record: object) {
    const links = { parentUuid: this.head, uuid: (this.head = randomUUID()) };
    return this.raw(
      `${JSON.stringify({ ...links, isSidechain: false, timestamp: this.timestamp, cwd: this.cwd, sessionId: this.id, ...record })}\n`,
    );
  }

  /** A message that is typed in mid-turn. */
  queued(prompt: string, commandMode = 'prompt') {
    return this.record({ type: 'attachment', attachment: { type: 'queued_command', prompt, commandMode } });
  }

  bash(command: string, output = '', code = 0) {
    return this.tool(1000, 'Bash', { command }, code !== 0, code === 0 ? output : `Exit code ${code}\n${output}`);
  }

  apiError(error: string, text: string) {
    const message = { role: 'assistant', model: '<synthetic>', content: [{ type: 'text', text }] };
    return this.record({ type: 'assistant', isApiErrorMessage: true, error, message });
  }

  prompt(content: string | object[]) {
    return this.record({ type: 'user', message: { role: 'user', content } });
  }

  reply(tokens: number, text = 'Done.', model = 'claude-opus-5-6') {
    return this.assistant(tokens, { type: 'text', text }, 'end_turn', model);
  }

  /** A tool call and its result, which leaves the agent in mid-turn. */
  tool(tokens: number, name: string, input: object, isError = false, content = 'ok') {
    const id = randomUUID();
    return this.assistant(tokens, { type: 'tool_use', id, name, input }, 'tool_use', 'claude-opus-5-6').prompt([
      { type: 'tool_result', tool_use_id: id, content, is_error: isError },
    ]);
  }

  edit(tokens: number, name: string, isError = false) {
    return this.tool(tokens, 'Edit', { file_path: path.resolve(this.cwd, name) }, isError);
  }

  compact(postTokens = 3000, details = {}) {
    return this.record({
      type: 'system',
      subtype: 'compact_boundary',
      parentUuid: null,
      logicalParentUuid: this.head,
      compactMetadata: { trigger: 'manual', postTokens, ...details },
    });
  }

  autoCompact(preTokens: number) {
    return this.compact(3000, { trigger: 'auto', preTokens });
  }

  private assistant(tokens: number, block: object, stop_reason: string, requestedModel: string) {
    const usage = {
      input_tokens: 3,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: tokens - 3,
      output_tokens: 500,
    };
    return this.record({
      type: 'assistant',
      requestedModel,
      message: { role: 'assistant', model: requestedModel.replace('[1m]', ''), content: [block], stop_reason, usage },
    });
  }
}

export class CodexRollout extends Writer {
  constructor(
    cwd: string,
    env: NodeJS.ProcessEnv = process.env,
    day = new Date(),
    readonly id: string = randomUUID(),
    header = {},
  ) {
    super(
      path.join(env.CODEX_HOME ?? '', 'sessions', ...day.toISOString().slice(0, 10).split('-'), `rollout-${id}.jsonl`),
    );
    this.record('session_meta', { id, cwd, thread_source: 'user', ...header }).record('turn_context', {
      cwd,
      model: 'gpt-6.3-astra',
    });
  }

  private ordinal = 0;

  record(type: string, payload: object) {
    return this.raw(`${JSON.stringify({ timestamp: this.timestamp, ordinal: this.ordinal++, type, payload })}\n`);
  }

  prompt(text: string) {
    return this.record('event_msg', {
      type: 'item_completed',
      item: { type: 'UserMessage', content: [{ type: 'text', text }] },
    });
  }

  edit(file: string) {
    return this.record('event_msg', {
      type: 'item_completed',
      item: { type: 'FileChange', status: 'completed', changes: { [file]: { type: 'update' } } },
    });
  }

  item(item: object) {
    return this.record('event_msg', { type: 'item_completed', item });
  }

  /** A compaction within a request's turn. The turn then goes on with `settings`. */
  autoCompact(tokens: number, settings = {}, details = {}) {
    const before = { model: 'gpt-6.3-astra', comp_hash: '3000' };
    return this.record('compacted', {
      ...details,
      latest_token_usage_record: { usage: { input_tokens: tokens } },
      resume_metadata: {
        last_started_turn_id: 'turn',
        turn_attribution: { turn_id: 'turn' },
        previous_turn_settings: before,
      },
    }).record('turn_context', { ...before, ...settings });
  }

  /** What Codex records when the model calls `new_context`. */
  newContext(tokens: number) {
    return this.autoCompact(tokens, {}, { message: '', compaction_response_id: null });
  }

  reply(tokens: number) {
    const info = {
      last_token_usage: { input_tokens: tokens - 100, total_tokens: tokens },
      model_context_window: 258_400,
    };
    return this.record('event_msg', { type: 'token_count', info }).record('event_msg', { type: 'task_complete' });
  }
}

export class GeminiChat extends Writer {
  constructor(
    cwd: string,
    env: NodeJS.ProcessEnv = process.env,
    parent?: GeminiChat,
    readonly id = randomUUID(),
  ) {
    const home = path.join(env.GEMINI_CLI_HOME ?? env.HOME ?? '', '.gemini');
    const registry = path.join(home, 'projects.json');
    const { projects } = existsSync(registry) ? JSON.parse(readFileSync(registry, 'utf8')) : { projects: {} };
    projects[cwd] ??= `project-${Object.keys(projects).length}`;
    super(path.join(home, 'tmp', projects[cwd], 'chats', parent ? `${parent.id}/${id}.jsonl` : `session-${id}.jsonl`));
    writeFileSync(registry, JSON.stringify({ projects }));
    this.record({ sessionId: id, projectHash: 'c3b1', kind: parent ? 'subagent' : 'main' });
  }

  record(record: object) {
    return this.raw(`${JSON.stringify(record)}\n`);
  }

  prompt(text: string) {
    return this.message({ type: 'user', content: [{ text }] });
  }

  reply(tokens: number, content = 'Done.', model = 'gemini-2.5-pro') {
    return this.message({ type: 'gemini', content, tokens: { input: tokens, total: tokens + 50 }, model });
  }

  tool(tokens: number, name: string, args: object, status = 'success', output = '') {
    const toolCalls = [
      { id: randomUUID(), name, args, status, result: [{ functionResponse: { response: { output } } }] },
    ];
    return this.message({ type: 'gemini', content: '', tokens: { input: tokens }, model: 'gemini-2.5-pro', toolCalls });
  }

  compress() {
    return this.prompt('<state_snapshot>So far.</state_snapshot>').message({
      type: 'gemini',
      content: [{ text: 'Got it. Thanks for the additional context!' }],
    });
  }

  message(fields: object) {
    return this.record({ id: randomUUID(), timestamp: this.timestamp, ...fields }).record({
      $set: { lastUpdated: new Date().toISOString() },
    });
  }
}

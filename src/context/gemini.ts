// Gemini CLI's chats: `.gemini/tmp/<project's slug>/chats/session-….jsonl` in its home. A message is written again
// whenever it changes, and `$set`, `$patch` and `$rewindTo` lines amend what came before.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { arrayAt, at, isRecord, numberAt, stringAt, tryParse } from '../base/json';
import { msg } from '../base/message';
import { isInside, resolveLinks } from '../base/paths';
import type { Agent, Identity, SearchScope, WindowSize } from './agent';
import {
  modelError,
  passage,
  textEvent,
  toolCall,
  type Branches,
  type PassageReader,
  type SessionEvent,
  type TurnNode,
  type TurnTracker,
} from './events';
import { plainPercent, recordCompaction, recordReply, type Reading } from './reading';
import { findInHead, transcriptsIn } from './transcript-files';

/** A compression has no record type. It writes the summary, then this reply, then the messages that it keeps. */
const AFTER_SUMMARY = 'Got it. Thanks for the additional context!';
const EDIT_TOOLS = ['write_file', 'replace'];
/** What Gemini CLI puts around a command's output. */
const SHELL_LABELS =
  /^(?:Output: |(?:Command|Directory|Signal|Background PIDs|Process Group PGID): .*|Error: \(none\))/gm;
/** Text that Gemini CLI itself sends in the user's name. */
const NOT_TYPED = /^(?:<session_context>|<state_snapshot>|System: |Here is (?:the user's editor context|a summary of))/;

export const gemini: Agent = {
  id: 'gemini-cli',
  name: 'Gemini CLI',
  command: 'gemini',
  promptFlag: '--prompt-interactive',
  // The variable replaces the user's home folder, not `.gemini` inside it.
  home: { variable: 'GEMINI_CLI_HOME', folder: '' },
  sessionVariable: 'GEMINI_SESSION_ID',
  shellVariables: ['GEMINI_CLI'],
  compactCommand: '/compress',
  compactTakesInstruction: false,
  compactionMark: AFTER_SUMMARY,
  listTranscripts,
  identify,
  listSubagents,
  meter,
  turnTracker,
  eventsOf,
  promptOf,
  passageReader: createPassageReader,
  windows: geminiWindows,
  windowFiles: geminiSettingsFiles,
  percent: (tokens, window) => Math.min(100, plainPercent(tokens, window)),
};

/** Each project's folder, with its slug. */
async function readProjects(geminiFolder: string): Promise<[string, unknown][]> {
  const text = await readFile(path.join(geminiFolder, 'projects.json'), 'utf8').catch(() => '');
  const projects = at(tryParse(text), 'projects');
  return Object.entries(isRecord(projects) ? projects : {});
}

async function listTranscripts(home: string, root: string, scope: SearchScope): Promise<string[]> {
  const folder = path.join(home, '.gemini');
  const lists = (await readProjects(folder)).map(async ([cwd, slug]) =>
    typeof slug === 'string' && isInside(root, scope === 'quick' ? cwd : await resolveLinks(cwd).catch(() => cwd))
      ? transcriptsIn(path.join(folder, 'tmp', slug, 'chats'))
      : [],
  );
  return (await Promise.all(lists)).flat();
}

async function identify(file: string): Promise<Identity | 'subagent' | undefined> {
  const header = await findInHead(file, Infinity, (record) => record);
  const id = stringAt(header, 'sessionId');
  if (id === undefined || stringAt(header, 'projectHash') === undefined) return undefined;
  if (stringAt(header, 'kind') === 'subagent') return 'subagent';
  // The file contains only a hash of its project folder, so the project of a copied file cannot be determined.
  const own = path.resolve(file, '..', '..');
  const project = (await readProjects(path.resolve(own, '..', '..'))).find(([, slug]) => slug === path.basename(own));
  return { id, cwd: project?.[0] ?? path.dirname(file) };
}

async function listSubagents(file: string): Promise<string[]> {
  const id = await findInHead(file, Infinity, (record) => stringAt(record, 'sessionId')).catch(() => undefined);
  return id ? transcriptsIn(path.join(path.dirname(file), path.basename(id))) : [];
}

function meter(reading: Reading, record: unknown): void {
  reading.title = stringAt(record, '$set', 'summary') ?? reading.title;
  // After a rewind the context is smaller, by an amount that only the next reply shows.
  if (at(record, '$rewindTo') !== undefined) Object.assign(reading, { estimated: true, busy: false });
  const type = stringAt(record, 'type');
  if (type === 'error') reading.busy = false;
  if (type === 'user') reading.busy ||= promptOf(record) !== undefined || resultsOf(record).length > 0;
  if (type !== 'gemini') return;
  reading.busy = arrayAt(record, 'toolCalls').length > 0;
  reading.model = stringAt(record, 'model') ?? reading.model;
  // The input count includes cached tokens.
  const tokens = numberAt(record, 'tokens', 'input');
  if (tokens) recordReply(reading, tokens);
  else if (isCompression(record)) recordCompaction(reading, stringAt(record, 'id') ?? 'compressed', null);
}

/** `$rewindTo` removes the message that it names, and all later ones. */
function turnTracker(branches: Branches): TurnTracker {
  // The turn before each message, by message id, and the turn before each prompt, by prompt text.
  const [before, beforePrompt] = [new Map<string, TurnNode>(), new Map<string | undefined, TurnNode>()];
  let isReplaying = false;
  return (record) => {
    const [id, target, prompt] = [stringAt(record, 'id'), stringAt(record, '$rewindTo'), promptOf(record)];
    if (target !== undefined) branches.head = before.get(target) ?? branches.root;
    // A compression rewrites the messages that it keeps under new ids, until the next record that has no id.
    isReplaying = isCompression(record) || (isReplaying && id !== undefined);
    if (id === undefined || before.has(id)) return branches.head;
    before.set(id, (isReplaying ? beforePrompt.get(prompt) : undefined) ?? branches.head);
    if (isReplaying) return undefined;
    if (prompt !== undefined) beforePrompt.set(prompt, branches.head);
    return branches.begin();
  };
}

function eventsOf(record: unknown): SessionEvent[] {
  if (stringAt(record, 'type') === 'error') return [modelError(textsOf(record).join(' '))];
  const calls = arrayAt(record, 'toolCalls').flatMap(eventsOfCall);
  return [...textEvent('prompt', promptOf(record)), ...textEvent('reply', replyOf(record)), ...calls];
}

function eventsOfCall(call: unknown): SessionEvent[] {
  const [name = '', status] = [stringAt(call, 'name'), stringAt(call, 'status')];
  if (name === 'run_shell_command' && (status === 'success' || status === 'error')) {
    const [result] = resultsOf({ content: at(call, 'result') });
    const output = stringAt(result, 'output') ?? stringAt(result, 'error') ?? stringAt(call, 'resultDisplay') ?? '';
    // The call's status is `success` even if the command's exit code is not 0.
    const failed = status === 'error' || /^Exit Code: [1-9]/m.test(output);
    const text = stringAt(call, 'args', 'command') ?? '';
    return [{ kind: 'command', text, failed, output: output.replace(SHELL_LABELS, '') }];
  }
  if (status !== 'success') return [];
  const file = stringAt(call, 'args', 'file_path');
  if (EDIT_TOOLS.includes(name) && file !== undefined) return [{ kind: 'edit', file }];
  const tasks = arrayAt(call, 'args', 'todos').map((todo) => ({
    text: stringAt(todo, 'description') ?? '',
    status: stringAt(todo, 'status') ?? '',
  }));
  return name === 'write_todos' ? [{ kind: 'tasks', tasks }] : [];
}

function createPassageReader(): PassageReader {
  const seen = new Set<string | undefined>();
  const isNew = (item: unknown): boolean => seen.size < seen.add(stringAt(item, 'id')).size;
  return (record) => {
    const reply = replyOf(record);
    const [first = ''] = stringAt(record, 'type') === 'user' ? textsOf(record) : [];
    return [
      ...passage('summary', first.startsWith('<state_snapshot>') ? first : undefined),
      ...passage('user', promptOf(record)),
      ...passage('agent', reply !== undefined && isNew(record) ? reply : undefined),
      ...arrayAt(record, 'toolCalls')
        .filter(isNew)
        .flatMap((call) => toolCall(stringAt(call, 'name'), at(call, 'args'))),
      ...resultsOf(record).flatMap((result) =>
        passage('result', stringAt(result, 'output') ?? stringAt(result, 'error')),
      ),
    ];
  };
}

function promptOf(record: unknown): string | undefined {
  if (stringAt(record, 'type') !== 'user') return undefined;
  // If `@file` has inlined a file into `content`, the typed text is in `displayContent`.
  const typed = textsOf(record, at(record, 'displayContent') === undefined ? 'content' : 'displayContent')
    .map((text) => text.replace(/<hook_context>[\s\S]*?<\/hook_context>/g, '').trim())
    .filter((text) => text && !NOT_TYPED.test(text));
  return typed.join('\n') || undefined;
}

/** Replies that Gemini CLI generates or repeats itself have no model. */
function replyOf(record: unknown): string | undefined {
  const isReply = stringAt(record, 'type') === 'gemini' && stringAt(record, 'model') !== undefined;
  return (isReply && textsOf(record).join('\n')) || undefined;
}

function isCompression(record: unknown): boolean {
  return stringAt(record, 'type') === 'gemini' && !at(record, 'model') && textsOf(record)[0] === AFTER_SUMMARY;
}

function resultsOf(record: unknown): unknown[] {
  return arrayAt(record, 'content').flatMap((part) => at(part, 'functionResponse', 'response') ?? []);
}

function textsOf(record: unknown, key = 'content'): string[] {
  const parts = arrayAt(record, key).filter((part) => !at(part, 'thought'));
  return [stringAt(record, key), ...parts.map((part) => stringAt(part, 'text'))]
    .map((text) => text?.trim() ?? '')
    .filter(Boolean);
}

const GEMINI_WINDOW = 1_048_576;
const GEMMA_WINDOW = 256_000;
const DEFAULT_THRESHOLD = 0.5;

const SYSTEM_SETTINGS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/GeminiCli/settings.json',
  win32: 'C:\\ProgramData\\gemini-cli\\settings.json',
};

/** Gemini CLI compresses long before the model's window is full, so Baton treats that point as the window. */
async function geminiWindows({ model }: Reading, home: string, cwd: string): Promise<WindowSize[]> {
  const full = model?.startsWith('gemma-4') ? GEMMA_WINDOW : GEMINI_WINDOW;
  const thresholds = await Promise.all(geminiSettingsFiles(home, cwd).map(readThreshold));
  const threshold = thresholds.findLast((value) => value !== undefined && value > 0);
  const size = Math.ceil(full * Math.min(1, threshold ?? DEFAULT_THRESHOLD));
  const detail = threshold
    ? msg`where Gemini CLI compresses: set by its model.compressionThreshold`
    : msg`where Gemini CLI compresses: half of the model’s window`;
  return [
    { size, source: threshold ? 'setting' : 'model', detail, isSoft: true },
    { size: full, source: 'assumed', detail: msg`assumed, since the session was not compressed at the usual point` },
  ];
}

/** Later files take precedence. */
function geminiSettingsFiles(home: string, cwd: string): string[] {
  const system =
    process.env.GEMINI_CLI_SYSTEM_SETTINGS_PATH ||
    (SYSTEM_SETTINGS[process.platform] ?? '/etc/gemini-cli/settings.json');
  return [
    process.env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || path.join(path.dirname(system), 'system-defaults.json'),
    path.join(home, '.gemini', 'settings.json'),
    path.join(cwd, '.gemini', 'settings.json'),
    system,
  ];
}

async function readThreshold(file: string): Promise<number | undefined> {
  const settings = await readFile(file, 'utf8')
    .then<unknown>(parse)
    .catch(() => undefined);
  return numberAt(settings, 'model', 'compressionThreshold');
}

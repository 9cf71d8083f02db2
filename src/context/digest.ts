// A summary of the work in a transcript, for a handoff and the brief. Secrets are masked, so its text may be shown.
import path from 'node:path';
import { CONTROL_COMMAND, FROM_BATON, type SessionEvent, type Task } from '../adapters/events';
import { agentById } from '../adapters/registry';
import type { Conversation, Step, StepHead } from '../adapters/sessions';
import { ifExists } from '../base/errors';
import { isInside, relativeName, resolveLinks } from '../base/paths';
import { maskSecrets } from '../base/secrets';
import { clipMiddle } from '../base/text';
import { bothEnds, excerpt } from './excerpt';
import { withQuestion } from './questions';
import type { SessionFile } from './session';

/** Enough for many full context windows. */
export const READ_BYTES = 64 * 1024 * 1024;
export const HEAD_BYTES = 1024 * 1024;
/** Most of a brief. */
export const REQUEST_BYTES = 5000;
const KEPT = { requests: 60, commands: 200, commandBytes: 400, outputBytes: 16_000 };
const FILLER_WORDS =
  /\b(?:ok(?:ay)?|yes|yep|yeah|no|sure|thanks?|you|please|great|good|fine|looks|sounds|lgtm|go|on|ahead|carry|keep|going|continue|proceed|do|try|again|retry|next|step|and|now|with|that|this|it|the|let's|lets|right|resume|pick|up|where|we|left|off|from|last|previous|session|brief|work|working)\b|好的?|可以|是的?|对|嗯|行|谢谢|謝謝|请|請|继续|繼續|没问题|沒問題|就这样|就這樣|做|下一步|吧/gi;

/** When an event happened, and its offset if it is in the session's own transcript. */
export interface EventPosition {
  time: number;
  offset?: number | undefined;
}

export interface Digest {
  /** The user's requests and corrections, in order: the first one, then the most recent ones. */
  requests: string[];
  /** Requests were omitted between the first and the second. */
  hasGap: boolean;
  /** The session began with no task of its own: with the brief, or with words such as “Carry on”. */
  isContinuation: boolean;
  lastWords: string | null;
  openTasks: string[];
  /** The project files that edit tools changed, each with its last edit, oldest first. */
  edits: (EventPosition & { file: string })[];
  /** Files that were edited in rewound turns. A rewind does not always restore them. */
  withdrawnEdits: string[];
  /** The most recent shell commands that are not read-only. Each started at `from` or later. */
  commands: (EventPosition & { text: string; failed: boolean; from: number })[];
  /** The last command that failed and has not passed since. */
  failure: { command: string; output: string } | null;
  ending: 'finished' | 'mid-turn' | 'limit' | 'error';
  /** The time of the last event. */
  lastTime: number;
  /** How much of the session's own transcript has been read. */
  bytes: number;
}

type TimedEvent = SessionEvent & EventPosition & { from: number };

interface DigestOptions {
  /** How far back to read. */
  bytes?: number;
  /** Called for every step, including those of rewound turns and subagents. */
  visit?: (step: Step, isSubagent: boolean) => void;
}

export async function readDigest(
  session: SessionFile,
  root: string,
  { bytes = READ_BYTES, visit }: DigestOptions = {},
): Promise<Digest> {
  const { sessions } = agentById(session.agent);
  const state = { isBusy: false };
  const read = (file: string, isSubagent: boolean): Promise<Conversation<TimedEvent>> => {
    let last = 0;
    const pick = (step: Step): TimedEvent[] => {
      visit?.(step, isSubagent);
      if (!isSubagent) state.isBusy = step.reading.busy;
      const events = step.events.flatMap(essential);
      if (events.length === 0) return [];
      const [time, from] = [step.time ?? Date.parse(session.lastActive), last];
      last = time;
      return events.map((event) => ({
        ...event,
        time,
        offset: isSubagent ? undefined : step.offset,
        from: from || time,
      }));
    };
    return sessions.transcript.read(file, pick, { bytes });
  };
  const { shown, withdrawn, unreadStart } = await read(session.transcript, false);
  const edits = shown.filter((entry) => entry.kind === 'edit');
  const undone = withdrawn.filter((entry) => entry.kind === 'edit');
  for (const file of (await sessions.listSubagents?.(session.transcript)) ?? []) {
    for (const entry of (await read(file, true)).shown) {
      // A subagent's edit belongs to the turn that was in progress at that time.
      const lastOf = (entries: TimedEvent[]): number => entries.findLast(({ time }) => time <= entry.time)?.time ?? 0;
      if (entry.kind === 'edit') (lastOf(withdrawn) > lastOf(shown) ? undone : edits).push(entry);
    }
  }

  const opening = ({ prompt = '' }: StepHead): string | undefined => [prompt].find(isRequest);
  const first = unreadStart && (await ifExists(sessions.transcript.findFirst(unreadStart, HEAD_BYTES, opening)));
  const prompts = [first ?? [], promptsIn(shown)].flat();
  const requests = prompts.filter(isRequest).filter((text, index, all) => text !== all[index - 1]);
  const commands = shown.filter((entry) => entry.kind === 'command');
  const reply = shown.findLast((entry) => entry.kind === 'reply');
  const last = shown.findLast(({ kind }) => kind !== 'queue');
  return {
    requests: requests
      .filter((_, index) => index === 0 || index > requests.length - KEPT.requests)
      .map((text) => bothEnds(text, REQUEST_BYTES)),
    hasGap: unreadStart !== undefined || requests.length > KEPT.requests,
    isContinuation: !isRequest(prompts[0] ?? ''),
    lastWords: reply?.kind === 'reply' ? bothEnds(reply.text) : null,
    openTasks: openTasks(shown),
    edits: await inProject(edits, session.cwd, root),
    withdrawnEdits: (await inProject(undone, session.cwd, root)).map(({ file }) => file),
    commands: commands.slice(-KEPT.commands).map(({ text, failed, time, offset, from }) => ({
      text: excerpt(text, KEPT.commandBytes),
      failed,
      time,
      offset,
      from,
    })),
    failure: lastFailure(commands),
    ending: last?.kind === 'error' ? (last.isLimit ? 'limit' : 'error') : state.isBusy ? 'mid-turn' : 'finished',
    lastTime: last?.time ?? 0,
    bytes: last?.offset ?? 0,
  };
}

/** Drops read-only commands, and the output of commands that passed. */
function essential(event: SessionEvent): SessionEvent[] {
  if (event.kind === 'given' || event.kind === 'interrupt') return [];
  if (event.kind !== 'command') return [event];
  if (nonReadingParts(event.text).length === 0) return [];
  const failed = event.failed || failedInPipe(event.text, event.output);
  return [{ ...event, failed, output: failed ? event.output : '' }];
}

/** The prompts that were sent, then those still queued when the session ended. */
function promptsIn(events: readonly SessionEvent[]): string[] {
  const sent: string[] = [];
  let waiting: string[] = [];
  let reply: string | undefined;
  for (const event of events) {
    if (event.kind === 'prompt') {
      const isAnswer = !isRequest(event.text) && isFromUser(event.text) && sent.some(isRequest);
      sent.push(isAnswer ? withQuestion(event.text, reply) : event.text);
    }
    if (event.kind !== 'queue') reply = event.kind === 'reply' ? event.text : undefined;
    if (event.kind === 'queue' && event.text !== undefined) waiting.push(event.text);
    else if (event.kind === 'queue' || event.kind === 'prompt') waiting = [];
  }
  return [...sent, ...waiting];
}

export function isRequest(prompt: string): boolean {
  const isFiller = prompt.length < 100 && !/\p{L}/u.test(prompt.replace(FILLER_WORDS, ''));
  return !isFiller && isFromUser(prompt);
}

export function isFromUser(prompt: string): boolean {
  return !FROM_BATON.test(prompt) && !CONTROL_COMMAND.test(prompt);
}

function openTasks(events: readonly SessionEvent[]): string[] {
  let tasks = new Map<string, Task>();
  for (const event of events) {
    if (event.kind === 'tasks') tasks = new Map(event.tasks.map((task, index) => [String(index), task]));
    if (event.kind !== 'task') continue;
    const id = event.id ?? String(tasks.size + 1);
    const old = tasks.get(id);
    tasks.set(id, { text: event.text ?? old?.text ?? '', status: event.status ?? old?.status ?? 'pending' });
  }
  return [...tasks.values()]
    .filter(({ text, status }) => text && ['pending', 'in_progress'].includes(status))
    .map(({ text }) => excerpt(text, 300));
}

function lastFailure(commands: readonly Extract<SessionEvent, { kind: 'command' }>[]): Digest['failure'] {
  const passed: string[] = [];
  for (const { text, failed, output } of commands.toReversed()) {
    const actions = nonReadingParts(text);
    if (!failed) passed.push(...actions);
    else if (!actions.every((action) => passed.some((later) => covers(later, action)))) {
      const masked = maskSecrets(clipMiddle(output, 4 * KEPT.outputBytes));
      return { command: excerpt(text, KEPT.commandBytes), output: clipMiddle(masked, KEPT.outputBytes) };
    }
  }
  return null;
}

async function inProject(edits: Digest['edits'], cwd: string, root: string): Promise<Digest['edits']> {
  const latest = (all: Digest['edits']): Digest['edits'] => [...new Map(all.map((edit) => [edit.file, edit])).values()];
  const resolved = await Promise.all(
    latest(edits.toSorted((a, b) => a.time - b.time)).map(async ({ file, time, offset }) => ({
      file: await resolveLinks(path.resolve(cwd, file)).catch(() => file),
      time,
      offset,
    })),
  );
  return latest(resolved.filter(({ file }) => isInside(root, file)).sort((a, b) => a.time - b.time)).map((edit) => ({
    ...edit,
    file: relativeName(root, edit.file),
  }));
}

const READERS =
  /^(?:awk|cat|cd|command -v|cut|date|diff|du|echo|fd|file|find(?!.* -(?:delete|exec))|grep|head|jq|ls|nl|printf|pwd|rg|sed(?!.* -i)|sort|stat|tail|test|tr|tree|true|type|uniq|wc|which|\[|Get-\w+|Select-\w+|git (?:blame|branch|diff|grep|log|ls-files|rev-parse|show|status)|baton (?:brief|context|recall|status))(?:\s|$)/;
/** The failure summaries of test runners and compilers. */
const FAILED = /\b[1-9]\d* (?:failed|failing)\b|^(?:FAIL|FAILED)\b|^[#ℹ] fail [1-9]|\berror(?: TS\d+|\[E\d+\]):/m;

/** The parts of a command line that may change or test something, unlike `cd` or `grep`. */
export function nonReadingParts(command: string): string[] {
  const parts: string[] | null = command
    .replace(/\s*(?:[\d&]?>\s*\/dev\/null|\d>&\d)/g, '')
    .match(/(?:"[^"]*"|'[^']*'|[^;&|\n])+/g);
  const writes = (part: string): boolean => part.replace(/"[^"]*"|'[^']*'/g, '').includes('>');
  return (parts ?? []).map((part) => part.trim()).filter((part) => part && (writes(part) || !READERS.test(part)));
}

/** After `npm test | tail`, the exit code is that of `tail`. */
function failedInPipe(command: string, output: string): boolean {
  return /\|\s*(?:grep|head|tail|tee)\b/.test(command) && FAILED.test(output.slice(-20_000));
}

/** `npm test` covers `npm test -- orders`. */
export function covers(action: string, other: string): boolean {
  return `${other} `.startsWith(`${action} `);
}

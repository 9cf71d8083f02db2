// Cline's hook calls. Its CLI and its extension run the same files, but with different input.
import path from 'node:path';
import { stringAt } from '../../base/json';
import { namesIn, statOf, textOf } from '../common/files';
import { glanceAtWhole } from '../common/transcript/glance';
import { resolveHome } from '../home';
import type { HookInput, Hooks, Moment } from '../hooks';
import { loadRecords } from './records';
import { fileIn, HOME, MESSAGES, runningSessions, sessionsFolder } from './store';
import { meter } from './usage';

/** The CLI's names, then the extension's. What Cline calls a task's start and end are those of each turn. */
const MOMENTS = new Map<string, Moment>([
  ['agent_start', 'prompt'],
  ['agent_resume', 'prompt'],
  ['tool_result', 'tool'],
  ['agent_end', 'stop'],
  ['TaskStart', 'prompt'],
  ['PostToolUse', 'tool'],
  ['TaskComplete', 'stop'],
]);

export const clineHooks: Hooks = {
  agent: 'cline',
  connector: 'cline',
  recognises: (input) => stringAt(input, 'hookName') !== undefined && stringAt(input, 'taskId') !== undefined,
  parse,
  answers: { tool: (text) => asciiJson({ contextModification: text }) },
  glance: glanceAtWhole(loadRecords, meter),
};

function parse(input: unknown): HookInput | undefined {
  const event = stringAt(input, 'hookName') ?? '';
  const moment = MOMENTS.get(event);
  const hasParent = Boolean(stringAt(input, 'parent_agent_id'));
  // A subagent's turn is part of its parent's.
  if (!moment || (hasParent && moment !== 'tool')) return undefined;
  const store = sessionsFolder(resolveHome(HOME));
  const id =
    stringAt(input, 'sessionContext', 'rootSessionId') ??
    runningSessions(store, (manifest) => stringAt(manifest, 'source') !== 'cli' && isHere(manifest))[0];
  const transcript = id && fileIn(path.join(store, id), MESSAGES);
  return {
    event,
    moment,
    session: id ?? stringAt(input, 'taskId') ?? 'unknown',
    subagent: hasParent || (transcript && isTeammate(input, transcript)) ? stringAt(input, 'agent_id') : undefined,
    transcript,
    // A hook runs in its project's folder, while the extension's `workspaceRoots` may be another window's.
    cwd: undefined,
    isFresh: moment === 'prompt' && transcript !== undefined && !textOf(transcript).includes('"assistant"'),
  };
}

/** A teammate's input looks like its lead's, but the lead's transcript lacks the tool call. */
function isTeammate(input: unknown, transcript: string): boolean {
  const call = stringAt(input, 'tool_result', 'id');
  const hasTeam = call !== undefined && namesIn(path.dirname(transcript)).some((name) => name.includes('__'));
  return hasTeam && !textOf(transcript).includes(call);
}

/** The extension does not name the session, but a window runs one at a time. */
function isHere(manifest: unknown): boolean {
  const [here, folder] = [statOf('.'), statOf(stringAt(manifest, 'cwd') ?? '')];
  return folder?.ino === here?.ino && folder?.dev === here?.dev;
}

/** On Windows the output passes through PowerShell, which would convert other characters to its code page. */
function asciiJson(value: object): string {
  const escape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[^ -~]/g, escape);
}

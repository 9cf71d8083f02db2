// Runs Codex in its `workspace-write` sandbox, with Baton's tools. It gets no hooks, which only the user can review.
import { arrayAt, at, stringAt } from '../../base/json';
import { visitRecords } from '../common/transcript/json-lines';
import { classifyError, type EngineEvent, type Headless, type HeadlessOptions } from '../headless';
import { serverTable } from './config-file';

const TOOLS = ['command_execution', 'file_change', 'mcp_tool_call'];
/** The errors that a command prints when the sandbox blocks it. */
const SANDBOXED = /^.{1,300}: (?:Read-only file system|Operation not permitted)\b.{0,100}$/gim;

const SANDBOX = 'workspace-write';

export const codexHeadless: Headless = {
  id: 'codex',
  name: 'Codex',
  program: 'codex',
  notifiesAtThreshold: false,
  reportsCost: false,
  sandbox: SANDBOX,
  argumentsOf,
  eventsOf,
  denialsIn,
};

function argumentsOf({ model, resume, variables }: HeadlessOptions): string[] {
  const server = serverTable(false, variables);
  return [
    ...['exec', '--json', '--sandbox', SANDBOX],
    ...Object.entries(server).flatMap(([key, value]) => [
      '--config',
      `mcp_servers.baton.${key}=${JSON.stringify(value)}`,
    ]),
    ...(model === null ? [] : [`--model=${model}`]),
    ...(resume === undefined ? [] : ['resume', resume]),
    '-',
  ];
}

function eventsOf(record: unknown): EngineEvent[] {
  const type = stringAt(record, 'type');
  if (type === 'thread.started') return [{ type: 'session', id: stringAt(record, 'thread_id') ?? '' }];
  if (type === 'error' || type === 'turn.failed') {
    const message = stringAt(record, 'message') ?? stringAt(record, 'error', 'message') ?? '';
    return [{ type: 'error', kind: classifyError(undefined, message), message, final: type === 'turn.failed' }];
  }
  const item = at(record, 'item');
  const [kind = '', id = ''] = [stringAt(item, 'type'), stringAt(item, 'id')];
  if (kind === 'agent_message' && type === 'item.completed') {
    return [{ type: 'said', text: stringAt(item, 'text') ?? '' }];
  }
  if (!TOOLS.includes(kind)) return [];
  const files = arrayAt(item, 'changes').map((change) => stringAt(change, 'path'));
  const what = stringAt(item, 'command') ?? stringAt(item, 'tool') ?? `Edit ${files.join(', ')}`;
  if (type === 'item.started') return [{ type: 'tool-began', id, what }];
  return type === 'item.completed' ? [{ type: 'tool-ended', id }] : [];
}

/** Codex emits no event for a command that the sandbox blocked, but its rollout file records the command. */
async function denialsIn(rollout: string): Promise<string[]> {
  const denials: string[] = [];
  await visitRecords(rollout, (record) => {
    const output = stringAt(record, 'payload', 'type')?.endsWith('_call_output') ? at(record, 'payload', 'output') : [];
    const texts = typeof output === 'string' ? [output] : arrayAt(output).map((part) => stringAt(part, 'text') ?? '');
    denials.push(...texts.flatMap((text) => text.match(SANDBOXED)?.slice(0, 1) ?? []));
  });
  return denials;
}

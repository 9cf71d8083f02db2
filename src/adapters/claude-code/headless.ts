// Runs Claude Code with Baton's hooks and tools. It may edit files, and run the commands that the user allowed.
import { arrayAt, at, numberAt, stringAt } from '../../base/json';
import { commaList, msg } from '../../base/message';
import { serverCommand } from '../common/settings/commands';
import { classifyError, type EngineEvent, type Headless, type HeadlessOptions } from '../headless';
import { hookEntries } from './connector';
import { isPowerShell } from './shell';

export const claudeHeadless: Headless = {
  id: 'claude',
  name: 'Claude Code',
  program: 'claude',
  notifiesAtThreshold: true,
  reportsCost: true,
  unsets: ['CLAUDECODE'],
  argumentsOf,
  eventsOf,
};

function argumentsOf({ allow, model, resume, budget }: HeadlessOptions): string[] {
  const hooks = Object.fromEntries(hookEntries(false).map(({ path, value }) => [path[1] ?? '', [value]]));
  const shell = isPowerShell() ? 'PowerShell' : 'Bash';
  const tools = allow.map((pattern) => (pattern.startsWith('mcp__') ? pattern : `${shell}(${pattern})`));
  return [
    ...['--print', '--output-format', 'stream-json', '--verbose', '--permission-mode', 'acceptEdits'],
    ...['--allowedTools', 'mcp__baton', ...tools],
    ...['--mcp-config', JSON.stringify({ mcpServers: { baton: serverCommand(false) } })],
    ...['--settings', JSON.stringify({ hooks })],
    ...(model === null ? [] : [`--model=${model}`]),
    ...(budget === null ? [] : ['--max-budget-usd', String(budget)]),
    ...(resume === undefined ? [] : ['--resume', resume]),
  ];
}

function eventsOf(record: unknown): EngineEvent[] {
  const [type, subtype] = [stringAt(record, 'type'), stringAt(record, 'subtype')];
  if (subtype === 'init') return [{ type: 'session', id: stringAt(record, 'session_id') ?? '' }];
  if (subtype === 'api_retry') {
    const status = numberAt(record, 'error_status');
    const error = stringAt(record, 'error') ?? '';
    const message = status === undefined ? commaList([msg`No connection`, error]) : `${status} ${error}`;
    return [{ type: 'error', kind: classifyError(status, message), message, final: false }];
  }
  if (type === 'result') return eventsOfResult(record);
  const isOwnReply =
    type === 'assistant' &&
    at(record, 'parent_tool_use_id') == null &&
    stringAt(record, 'message', 'model') !== '<synthetic>';
  return arrayAt(record, 'message', 'content').flatMap((block): EngineEvent[] => {
    const kind = stringAt(block, 'type');
    if (kind === 'tool_use') {
      const what = describeToolCall(stringAt(block, 'name'), at(block, 'input'));
      return [{ type: 'tool-began', id: stringAt(block, 'id') ?? '', what }];
    }
    if (kind === 'tool_result') return [{ type: 'tool-ended', id: stringAt(block, 'tool_use_id') ?? '' }];
    return kind === 'text' && isOwnReply ? [{ type: 'said', text: stringAt(block, 'text') ?? '' }] : [];
  });
}

function eventsOfResult(record: unknown): EngineEvent[] {
  const usd = numberAt(record, 'total_cost_usd');
  const message =
    stringAt(record, 'result') ?? (arrayAt(record, 'errors').join(' ') || (stringAt(record, 'subtype') ?? ''));
  const hasFailed = at(record, 'is_error') === true;
  const kind =
    stringAt(record, 'subtype') === 'error_max_budget_usd'
      ? 'spent'
      : classifyError(numberAt(record, 'api_error_status'), message);
  return [
    ...arrayAt(record, 'permission_denials').map(
      (denial) =>
        ({ type: 'denied', what: describeToolCall(stringAt(denial, 'tool_name'), at(denial, 'tool_input')) }) as const,
    ),
    ...(usd === undefined ? [] : [{ type: 'cost', usd } as const]),
    ...(hasFailed ? [{ type: 'error', kind, message, final: true } as const] : []),
  ];
}

function describeToolCall(tool: string | undefined, input: unknown): string {
  return `${tool ?? ''} ${stringAt(input, 'command') ?? stringAt(input, 'file_path') ?? stringAt(input, 'url') ?? ''}`.trim();
}

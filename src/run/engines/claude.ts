// Runs Claude Code with Baton's hooks and tools. It may edit files, and run the commands that the user allowed.
import { claudeHookSettings } from '../../agent/connect/clients';
import { arrayAt, at, numberAt, stringAt } from '../../base/json';
import { commaList, msg } from '../../base/message';
import { launcherCommand } from '../../base/stable-cli';
import { classifyError, type Engine, type EngineEvent, type Turn } from './engine';
import { runProgram } from './program';

export const claude: Engine = {
  name: 'Claude Code',
  program: 'claude',
  notifiesAtThreshold: true,
  reportsCost: true,
  keepsConversation: false,
  runTurn: (turn) => runProgram('claude', argumentsOf(turn), turn, eventsOf),
};

function argumentsOf({ run, resume, budget }: Turn): string[] {
  const { allow, model } = run.plan;
  const tools = allow.map((pattern) => (pattern.startsWith('mcp__') ? pattern : `Bash(${pattern})`));
  return [
    ...['--print', '--output-format', 'stream-json', '--verbose', '--permission-mode', 'acceptEdits'],
    ...['--allowedTools', 'mcp__baton', ...tools],
    ...['--mcp-config', JSON.stringify({ mcpServers: { baton: launcherCommand(['mcp']) } })],
    ...['--settings', JSON.stringify(claudeHookSettings())],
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

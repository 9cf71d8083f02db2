// Claude Code, with accepted edits, the commands that the user allowed, and Baton's hooks and tools.
import { claudeHookSettings } from '../../agent/connect/clients';
import { arrayAt, at, numberAt, stringAt } from '../../base/json';
import { launch } from '../../base/stable-cli';
import { troubleOf, type Engine, type EngineEvent, type Turn } from './engine';
import { playProgram } from './program';

export const claude: Engine = {
  name: 'Claude Code',
  program: 'claude',
  tellsOfThreshold: true,
  reportsCost: true,
  keepsConversation: false,
  play: (turn) => playProgram('claude', argumentsOf(turn), turn, read),
};

function argumentsOf({ run, resume, budget }: Turn): string[] {
  const { allow, model } = run.plan;
  const tools = allow.map((pattern) => (pattern.startsWith('mcp__') ? pattern : `Bash(${pattern})`));
  return [
    ...['--print', '--output-format', 'stream-json', '--verbose', '--permission-mode', 'acceptEdits'],
    ...['--allowedTools', 'mcp__baton', ...tools],
    ...['--mcp-config', JSON.stringify({ mcpServers: { baton: launch(['mcp']) } })],
    ...['--settings', JSON.stringify(claudeHookSettings())],
    ...(model === null ? [] : [`--model=${model}`]),
    ...(budget === null ? [] : ['--max-budget-usd', String(budget)]),
    ...(resume === undefined ? [] : ['--resume', resume]),
  ];
}

function read(record: unknown): EngineEvent[] {
  const [type, subtype] = [stringAt(record, 'type'), stringAt(record, 'subtype')];
  if (subtype === 'init') return [{ type: 'session', id: stringAt(record, 'session_id') ?? '' }];
  if (subtype === 'api_retry') {
    const status = numberAt(record, 'error_status');
    const message = `${status ?? 'No connection'} ${stringAt(record, 'error') ?? ''}`;
    return [{ type: 'trouble', kind: troubleOf(status, message), message, final: false }];
  }
  if (type === 'result') return readResult(record);
  const isOwnReply =
    type === 'assistant' &&
    at(record, 'parent_tool_use_id') == null &&
    stringAt(record, 'message', 'model') !== '<synthetic>';
  return arrayAt(record, 'message', 'content').flatMap((block): EngineEvent[] => {
    const kind = stringAt(block, 'type');
    if (kind === 'tool_use') {
      return [
        {
          type: 'tool-began',
          id: stringAt(block, 'id') ?? '',
          what: nameOf(stringAt(block, 'name'), at(block, 'input')),
        },
      ];
    }
    if (kind === 'tool_result') return [{ type: 'tool-ended', id: stringAt(block, 'tool_use_id') ?? '' }];
    return kind === 'text' && isOwnReply ? [{ type: 'said', text: stringAt(block, 'text') ?? '' }] : [];
  });
}

function readResult(record: unknown): EngineEvent[] {
  const usd = numberAt(record, 'total_cost_usd');
  const message =
    stringAt(record, 'result') ?? (arrayAt(record, 'errors').join(' ') || (stringAt(record, 'subtype') ?? ''));
  const hasFailed = at(record, 'is_error') === true;
  const kind =
    stringAt(record, 'subtype') === 'error_max_budget_usd'
      ? 'spent'
      : troubleOf(numberAt(record, 'api_error_status'), message);
  return [
    ...arrayAt(record, 'permission_denials').map(
      (denial) => ({ type: 'denied', what: nameOf(stringAt(denial, 'tool_name'), at(denial, 'tool_input')) }) as const,
    ),
    ...(usd === undefined ? [] : [{ type: 'cost', usd } as const]),
    ...(hasFailed
      ? [
          {
            type: 'trouble',
            kind,
            message,
            final: true,
          } as const,
        ]
      : []),
  ];
}

function nameOf(tool: string | undefined, input: unknown): string {
  return `${tool ?? ''} ${stringAt(input, 'command') ?? stringAt(input, 'file_path') ?? stringAt(input, 'url') ?? ''}`.trim();
}

// What each agent needs in its project's settings in order to call Baton.
import os from 'node:os';
import path from 'node:path';
import { arrayAt, stringAt } from '../../base/json';
import { msg, type Text } from '../../base/message';
import { batonHome } from '../../base/paths';
import { shellQuote } from '../../base/shell';
import { launcherCommand, launcherPath } from '../../base/stable-cli';
import { launcherWord, posixWord } from '../baton-command';
import type { HookCall, HookEvent } from '../hook/call';
import type { JsonEntry } from './json-entries';
import type { TomlValues } from './toml-table';

export type ClientId = HookCall['agent'];

/** `portable` entries contain no path of this machine. They are for a file that may be committed. */
export type SettingsFile = { name: string; isPersonal?: true } & (
  { entries(portable: boolean): JsonEntry[] } | { server(portable: boolean): TomlValues }
);

export interface Client {
  id: ClientId;
  /** As in `baton connect WORD`. */
  word: string;
  /** The file with the hooks, and the file with the MCP server. */
  files: [SettingsFile, SettingsFile];
  /** What the user still has to do. */
  nextStep: Text;
  /** Why the hooks may not have fired. */
  troubleshooting: Text;
}

const EVENTS: HookEvent[] = ['SessionStart', 'UserPromptSubmit', 'PostToolUse', 'PreCompact', 'Stop', 'SessionEnd'];
/** A command can damage the feature list and then fail. */
const CLAUDE_EVENTS: HookEvent[] = [...EVENTS, 'PostToolUseFailure'];
/** Avoids `${…}`, which Claude Code would expand before the variables in its settings are set. */
const FIND_HOME = 'test -n "$BATON_HOME" || BATON_HOME="$HOME/.baton"';
const PORTABLE_LAUNCHER = '"$BATON_HOME/bin/baton"';
const PORTABLE_POWERSHELL_HOOK = [
  '$b = $env:BATON_HOME',
  "if (!$b) { $b = $HOME + '/.baton' }",
  "$b += '/bin/baton.cmd'",
  'if (Test-Path -LiteralPath $b) { & $b hook }',
].join('; ');
/** A check can take this long, but Codex's default timeout is one minute. */
const TOOL_SECONDS = 3600;

export const CLIENTS: Record<ClientId, Client> = {
  'claude-code': {
    id: 'claude-code',
    word: 'claude',
    files: [
      {
        name: '.claude/settings.local.json',
        isPersonal: true,
        entries: (portable) =>
          [
            ...hooks(CLAUDE_EVENTS, hookCommands('claude-code', portable)),
            element(['permissions', 'allow'], 'mcp__baton'),
            element(['enabledMcpjsonServers'], 'baton'),
            homeVariable(portable),
          ].filter((entry) => entry.value !== undefined),
      },
      {
        name: '.mcp.json',
        entries: (portable) => [
          { path: ['mcpServers', 'baton'], inArray: false, value: server(portable), recognises: isServer },
        ],
      },
    ],
    nextStep: msg`Start Claude Code again in this folder, and trust the folder if it asks.`,
    troubleshooting: msg`Claude Code reads hooks when it starts. Start it in this folder, and trust the folder if it asks.`,
  },
  codex: {
    id: 'codex',
    word: 'codex',
    files: [
      { name: '.codex/hooks.json', entries: (portable) => hooks(EVENTS, hookCommands('codex', portable)) },
      { name: '.codex/config.toml', server: codexServer },
    ],
    nextStep: msg`Codex skips hooks, with no message, until you have reviewed them. Run \`codex\` in this folder, trust the folder, and trust the hooks when it says “Hooks need review”.`,
    troubleshooting: msg`Codex skips hooks, with no message, until you have reviewed them. Run \`codex\` in this folder, trust the folder and the hooks, and send a message.`,
  },
};

/** The same hooks as Connect writes, as settings for one call of Claude Code. */
export function claudeHookSettings(): object {
  const entries = hooks(CLAUDE_EVENTS, hookCommands('claude-code', false));
  return { hooks: Object.fromEntries(entries.map((entry) => [entry.path[1] ?? '', [entry.value]])) };
}

interface HookCommands {
  command: string;
  /** Codex runs this instead on Windows, in PowerShell. */
  commandWindows?: string;
}

export function hookCommands(
  client: ClientId,
  portable: boolean,
  launcher = launcherPath(),
  platform = process.platform,
): HookCommands {
  // A teammate without Baton gets a hook that does nothing.
  const command = portable
    ? `sh -c ${shellQuote(`${FIND_HOME}; test ! -x ${PORTABLE_LAUNCHER} || exec ${PORTABLE_LAUNCHER} hook`)}`
    : `${posixWord(launcher, platform)} hook`;
  if (client !== 'codex' || (!portable && platform !== 'win32')) return { command };
  return {
    command,
    commandWindows: portable ? PORTABLE_POWERSHELL_HOOK : `${launcherWord(launcher, client, platform)} hook`,
  };
}

function hooks(events: readonly HookEvent[], commands: HookCommands): JsonEntry[] {
  return events.map((event) => ({
    path: ['hooks', event],
    inArray: true,
    value: { hooks: [{ type: 'command', ...commands }] },
    recognises(group) {
      const [only, ...others] = arrayAt(group, 'hooks');
      return others.length === 0 && isHook(only);
    },
    member: { key: 'hooks', value: { type: 'command', ...commands }, recognises: isHook },
  }));
}

function isHook(hook: unknown): boolean {
  return /\/bin\/baton['"]? hook'?$/.test(stringAt(hook, 'command') ?? '');
}

export function codexServer(portable: boolean): TomlValues {
  return {
    ...server(portable),
    env_vars: ['BATON_HOME', 'CODEX_HOME'],
    default_tools_approval_mode: 'approve',
    tool_timeout_sec: TOOL_SECONDS,
  };
}

function server(portable: boolean): ReturnType<typeof launcherCommand> {
  return portable
    ? { command: 'sh', args: ['-c', `${FIND_HOME}; exec ${PORTABLE_LAUNCHER} mcp`] }
    : launcherCommand(['mcp']);
}

function isServer(value: unknown): boolean {
  return /\bbaton(?:\.cmd)?"? mcp$/.test([stringAt(value, 'command'), ...arrayAt(value, 'args')].join(' '));
}

function element(at: string[], value: string): JsonEntry {
  return { path: at, inArray: true, value, recognises: (found) => found === value };
}

/** Lets a shared `.mcp.json` find a `BATON_HOME` that is not the default. */
function homeVariable(portable: boolean): JsonEntry {
  const home = path.resolve(batonHome());
  const isNeeded = !portable && home !== path.join(os.homedir(), '.baton');
  return {
    path: ['env', 'BATON_HOME'],
    inArray: false,
    value: isNeeded ? home : undefined,
    recognises: (found) => found === home,
  };
}

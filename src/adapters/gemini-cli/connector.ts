// What Gemini CLI needs in a project in order to call Baton.
import { msg, type Text } from '../../base/message';
import { posixHook, powerShellHook, TOOL_SECONDS } from '../common/settings/commands';
import { importingFile } from '../common/settings/importing-file';
import type { JsonEntry } from '../common/settings/json-entries';
import { hookGroups, jsonSettings, serverEntry } from '../common/settings/json-settings';
import type { Connector } from '../connector';
import { resolveHome } from '../home';
import { MOMENTS } from './hooks';
import { HOME, readSetting } from './settings';

const ID = 'gemini-cli';
const NAME = 'Gemini CLI';
const SETTINGS = '.gemini/settings.json';
/** Gemini CLI shows it while the hook runs, and `/hooks disable` takes it. */
const HOOK_NAME = 'baton';

export const geminiConnector: Connector = {
  id: ID,
  word: 'gemini',
  name: NAME,
  agents: [ID],
  files: [
    jsonSettings({ name: SETTINGS, provides: 'hooks' }, (isPortable) => [
      ...hookGroups(Object.keys(MOMENTS), { name: HOOK_NAME, command: hookCommand(isPortable) }).map(withMatcher),
      serverEntry(isPortable, { trust: true, timeout: TOOL_SECONDS * 1000 }),
    ]),
    importingFile('GEMINI.md'),
  ],
  tools: 'approved',
  relay: { about: msg`For the relay, a hook clears the context in place.`, needs: [SETTINGS] },
  nextStep: msg`Start ${NAME} again in this folder, and trust the folder if it asks.`,
  troubleshooting: msg`${NAME} runs hooks only in a trusted folder. Start it in this folder, not below it, and check with /permissions.`,
  obstacles,
};

/** Without a matcher, PreCompress would start a process before every request. */
function withMatcher(entry: JsonEntry): JsonEntry {
  return entry.path.includes('PreCompress')
    ? { ...entry, value: Object.assign({ matcher: 'manual' }, entry.value) }
    : entry;
}

/** Gemini CLI runs a hook in PowerShell on Windows, and in Bash elsewhere. */
function hookCommand(isPortable: boolean): string {
  if (!isPortable) return (process.platform === 'win32' ? powerShellHook : posixHook)(ID, false);
  // It pastes the values of `$NAME` and `${NAME}` into its settings. A quote in one would be a syntax error, and so block
  // every prompt. These forms name no variable that it knows.
  const bash = [
    'set -- "${BATON_HOME-}"',
    'test -n "$1" || set -- ~/.baton',
    `test ! -x "$1/bin/baton" || exec "$1/bin/baton" hook --agent ${ID}`,
  ];
  const powerShell = [
    '$batonDir = ${env:BATON_HOME}',
    "if (!$batonDir) { $batonDir = ${global:HOME} + '/.baton' }",
    `if (Test-Path -LiteralPath "$batonDir/bin/baton.cmd") { & "$batonDir/bin/baton.cmd" hook --agent ${ID} }`,
  ];
  // One command must serve the whole team, so each shell sees the other's part as a comment.
  return `echo \`# <#\` >/dev/null; ${bash.join('; ')} #> | Out-Null; ${powerShell.join('; ')}`;
}

function obstacles(root: string): Text[] {
  const setting = (key: string): ReturnType<typeof readSetting> =>
    readSetting(resolveHome(HOME), root, 'hooksConfig', key);
  const [enabled] = setting('enabled');
  const off = (file: string, key: string): Text => msg`${file} turns Baton’s hooks off with "${key}". Remove that.`;
  return [
    ...(enabled?.value === false ? [off(enabled.file, 'hooksConfig.enabled')] : []),
    // The lists of all files apply.
    ...setting('disabled')
      .filter(({ value }) => Array.isArray(value) && value.includes(HOOK_NAME))
      .map(({ file }) => off(file, 'hooksConfig.disabled')),
  ];
}

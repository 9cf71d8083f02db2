// The files of the mod that relays. Claude Code loads a plugin from a trusted project's `.claude/skills`.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { OWN_MARK, ownFile } from '../common/settings/own-file';
import type { SettingsFile } from '../connector';

const FOLDER = '.claude/skills/baton-relay';
const DESCRIPTION = `${OWN_MARK} It goes on in a fresh context after a handoff.`;

export const MOD_FILES: SettingsFile[] = Object.entries({
  '.claude-plugin/plugin.json': () => json({ name: 'baton-relay', description: DESCRIPTION }),
  'hooks/hooks.json': () => json({ description: DESCRIPTION, modules: ['./relay.js'] }),
  // The build puts it beside the bundles.
  'hooks/relay.js': () => `// ${DESCRIPTION}\n${readFileSync(path.join(__dirname, 'claude-mod.js'), 'utf8')}`,
}).map(([name, content]) => ownFile({ name: `${FOLDER}/${name}`, provides: 'relay' }, content));

function json(members: Record<string, string | string[]>): string {
  const lines = Object.entries(members).map(([key, value]) => `  "${key}": ${JSON.stringify(value)}`);
  return `{\n${lines.join(',\n')}\n}\n`;
}

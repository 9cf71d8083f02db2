// The size at which Gemini CLI compresses a chat.
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { numberAt } from '../../base/json';
import { msg } from '../../base/message';
import { textOf } from '../common/files';
import type { Reading } from '../reading';
import type { WindowSize } from '../sessions';

const GEMINI_WINDOW = 1_048_576;
const GEMMA_WINDOW = 256_000;
const DEFAULT_THRESHOLD = 0.5;

const SYSTEM_SETTINGS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/GeminiCli/settings.json',
  win32: 'C:\\ProgramData\\gemini-cli\\settings.json',
};

/** Gemini CLI compresses long before the model's window is full, so Baton treats that point as the window. */
export function windows({ model }: Reading, home: string, cwd: string): WindowSize[] {
  const full = model?.startsWith('gemma-4') ? GEMMA_WINDOW : GEMINI_WINDOW;
  const thresholds = settingsFiles(home, cwd).map((file) =>
    numberAt(parse(textOf(file)), 'model', 'compressionThreshold'),
  );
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
export function settingsFiles(home: string, cwd: string): string[] {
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

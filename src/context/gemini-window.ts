// Gemini CLI compresses long before the model's window is full, so a handoff has to be timed against that point.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { numberAt } from '../base/json';
import type { WindowSize } from './agent';
import type { Reading } from './reading';

const GEMINI_WINDOW = 1_048_576;
const GEMMA_WINDOW = 256_000;
const DEFAULT_THRESHOLD = 0.5;

const SYSTEM_SETTINGS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/GeminiCli/settings.json',
  win32: 'C:\\ProgramData\\gemini-cli\\settings.json',
};

export async function geminiWindows({ model }: Reading, home: string, cwd: string): Promise<WindowSize[]> {
  const whole = model?.startsWith('gemma-4') ? GEMMA_WINDOW : GEMINI_WINDOW;
  const thresholds = await Promise.all(geminiSettingsFiles(home, cwd).map(readThreshold));
  const threshold = thresholds.findLast((value) => value !== undefined && value > 0);
  return [
    {
      size: Math.ceil(whole * Math.min(1, threshold ?? DEFAULT_THRESHOLD)),
      source: threshold ? 'setting' : 'model',
      detail: `where Gemini CLI compresses: ${threshold ? 'set by its model.compressionThreshold' : 'half of the model’s window'}`,
      isSoft: true,
    },
    { size: whole, source: 'assumed', detail: 'assumed, since the session was not compressed at the usual point' },
  ];
}

/** Later files win. */
export function geminiSettingsFiles(home: string, cwd: string): string[] {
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

async function readThreshold(file: string): Promise<number | undefined> {
  const settings = await readFile(file, 'utf8')
    .then<unknown>(parse)
    .catch(() => undefined);
  return numberAt(settings, 'model', 'compressionThreshold');
}

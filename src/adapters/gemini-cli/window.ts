// The size at which Gemini CLI compresses a chat.
import { msg } from '../../base/message';
import type { Reading } from '../reading';
import type { WindowSize } from '../sessions';
import { readSetting } from './settings';

const GEMINI_WINDOW = 1_048_576;
const GEMMA_WINDOW = 256_000;
const DEFAULT_THRESHOLD = 0.5;

/** Gemini CLI compresses long before the model's window is full, so Baton treats that point as the window. */
export function windows({ model }: Reading, home: string, cwd: string): WindowSize[] {
  const full = model?.startsWith('gemma-4') ? GEMMA_WINDOW : GEMINI_WINDOW;
  const value = readSetting(home, cwd, 'model', 'compressionThreshold')[0]?.value;
  const threshold = typeof value === 'number' && value > 0 ? value : undefined;
  const size = Math.ceil(full * Math.min(1, threshold ?? DEFAULT_THRESHOLD));
  const detail = threshold
    ? msg`where Gemini CLI compresses: set by its model.compressionThreshold`
    : msg`where Gemini CLI compresses: half of the model’s window`;
  return [
    { size, source: threshold ? 'setting' : 'model', detail, isSoft: true },
    { size: full, source: 'assumed', detail: msg`assumed, since the session was not compressed at the usual point` },
  ];
}

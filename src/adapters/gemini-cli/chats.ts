// Where Gemini CLI keeps its chats, and which of them is at work.
import path from 'node:path';
import { at, isRecord } from '../../base/json';
import { isInside } from '../../base/paths';
import { jsonOf, statOf, textAt, transcriptsIn } from '../common/files';

/** Under macOS's sandbox it cannot write to `.gemini`, and uses the second. */
const DATA_FOLDERS = ['.gemini', '.cache/.gemini'];
const HEADER_BYTES = 256;
const TAIL_BYTES = 64 * 1024;
/** An older call that has not ended was left by a session that was killed. */
const OPEN_CALL_MS = 30 * 60_000;

export interface ProjectChats {
  cwd: string;
  folder: string;
}

export function projectsOf(home: string): ProjectChats[] {
  return DATA_FOLDERS.flatMap((name) => projectsIn(path.join(home, name)));
}

export function projectsIn(dataFolder: string): ProjectChats[] {
  const slugs = at(jsonOf(path.join(dataFolder, 'projects.json')), 'projects');
  return Object.entries(isRecord(slugs) ? slugs : {}).flatMap(([cwd, slug]) =>
    typeof slug === 'string' ? { cwd, folder: path.join(dataFolder, 'tmp', slug, 'chats') } : [],
  );
}

/** A subagent's chat is in a folder that is named after its parent's session. */
export function subagentChats(chat: string, session: string): string[] {
  return transcriptsIn(path.join(path.dirname(chat), path.basename(session)));
}

/** A chat waits for its subagent, so the one that was written last is at work. */
export function subagentAtWork(chat: string, session: string): string | undefined {
  const [newest] = newestFirst([chat, ...subagentChats(chat, session)]);
  return newest && newest.file !== chat ? path.parse(newest.file).name : undefined;
}

/**
 * The session that has started this process. Gemini CLI gives its id neither to its shell nor to an MCP server, but it
 * records a tool call before it runs it.
 */
export function callingSession(home: string): string | undefined {
  if (!process.env.GEMINI_CLI) return undefined;
  const chats = projectsOf(home).flatMap(({ cwd, folder }) =>
    isInside(cwd, process.cwd()) ? transcriptsIn(folder) : [],
  );
  const waiting = newestFirst(chats)
    .filter(({ time }) => Date.now() - time < OPEN_CALL_MS)
    .map(({ file, size }) => ({ file, calls: openCalls(textAt(file, Math.max(0, size - TAIL_BYTES), TAIL_BYTES)) }))
    .filter(({ calls }) => calls !== undefined);
  const caller = waiting.find(({ calls }) => calls?.includes('baton')) ?? waiting[0];
  return caller && /"sessionId":"([^"]+)"/.exec(textAt(caller.file, 0, HEADER_BYTES))?.[1];
}

/** The last record with tool calls, if they have not ended. It is not parsed, since `tail` may have cut it. */
function openCalls(tail: string): string | undefined {
  const last = tail.split('\n').findLast((line) => line.includes('"status":"'));
  return last?.includes('"status":"scheduled"') ? last : undefined;
}

export function newestFirst(files: readonly string[]): { file: string; size: number; time: number }[] {
  return files
    .flatMap((file) => {
      const stats = statOf(file);
      return stats ? { file, size: stats.size, time: stats.mtimeMs } : [];
    })
    .sort((a, b) => b.time - a.time);
}

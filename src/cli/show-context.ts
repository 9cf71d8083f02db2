// `baton context`. Status lines call it very often, so it is a separate bundle that loads no other command.
import path from 'node:path';
import { agentNames } from '../adapters/registry';
import type { Config } from '../base/config';
import { DEFAULT_CONFIG } from '../base/config-defaults';
import { collectProblem, describeProblem, type Problem } from '../base/errors';
import { commaList, msg, type Text } from '../base/message';
import { readConfig } from '../base/parsers';
import { localMinute } from '../base/text';
import { MeterCache } from '../context/meter-cache';
import { levelOf, sessionJson, sessionName, shortCount, type Session } from '../context/session';
import { FOLLOWED, readSession, SessionFinder } from '../context/session-finder';
import { findRoot } from '../notes/find-root';
import type { Io } from './cli';
import { loadLanguage } from './language';
import { formatOutput } from './output';
import { realFolder } from './real-folder';

export interface ContextOptions {
  transcript?: string;
  json?: true;
}

/** For a status line. If it fails, the caller runs `contextText`, which uses no cache and reports every problem. */
export async function cachedContextText(folder: string, options: ContextOptions): Promise<string> {
  const start = await realFolder(folder);
  const root = await findRoot(start);
  const cache = new MeterCache(root);
  const text = await describe(
    { start, root, config: { ...DEFAULT_CONFIG, ...(await cache.readConfig()) } },
    options,
    cache,
  );
  cache.save();
  return text;
}

export async function contextText(folder: string, options: ContextOptions, io: Pick<Io, 'stderr'>): Promise<string> {
  return describe(await readContextConfig(folder, io), options);
}

interface Place {
  start: string;
  root: string;
  config: Config;
}

async function describe({ start, root, config }: Place, options: ContextOptions, cache?: MeterCache): Promise<string> {
  loadLanguage();
  const { transcript } = options;
  const sessions =
    transcript === undefined
      ? await new SessionFinder(root, FOLLOWED, cache).sessions(config)
      : [await readSession(path.resolve(start, transcript), config, { cache })].filter(
          (session) => session !== undefined,
        );
  const none =
    transcript === undefined
      ? msg`No session of ${agentNames()} was found for this folder. Another harness can use \`baton context report\`.`
      : msg`This transcript contains no session. It is empty, or belongs to a subagent.`;
  const lines = sessions.length === 0 ? [none] : sessions.flatMap((session) => sessionLines(session, config));
  return formatOutput(options, { sessions: sessions.map(sessionJson) }, lines);
}

/** Does not open the project, because starting git would take longer than the rest of the command. */
export async function readContextConfig(folder: string, io: Pick<Io, 'stderr'>): Promise<Place> {
  const start = await realFolder(folder);
  const root = await findRoot(start);
  const problems: Problem[] = [];
  const config = { ...DEFAULT_CONFIG, ...(await collectProblem(problems, () => readConfig({ root, boundary: root }))) };
  for (const problem of problems) {
    io.stderr.write(formatOutput({}, {}, [msg`baton: ${describeProblem(problem)} The defaults are used.`]));
  }
  return { start, root, config };
}

export function sessionLines(session: Session, config: Config): Text[] {
  const remark = session.live
    ? levelOf(session, config) !== 'calm' && msg`time to hand off`
    : msg`last active ${localMinute(new Date(session.lastActive))}`;
  return [
    msg`${sessionName(session)}: ${commaList([describeUsage(session), remark])}`,
    msg`  ${session.id}, ${session.model ?? msg`model unknown`}; window: ${session.windowDetail}`,
  ];
}

function describeUsage({ tokens, window, percent, estimated, unknownBecause }: Session): Text {
  if (unknownBecause !== null) return msg`context use unknown, because ${unknownBecause}`;
  if (tokens === null) return msg`context use unknown`;
  const used = shortCount(tokens);
  const amount = window === null ? msg`${used} of an unknown window` : msg`${used} of ${shortCount(window)}`;
  const usage = commaList([percent !== null && `${percent}%`, amount]);
  return estimated ? msg`about ${usage}` : usage;
}

// `baton context`. Status lines call it all day, so it is also a bundle of its own, which loads none of the commands.
import path from 'node:path';
import { DEFAULT_CONFIG, readConfig, type Config } from '../base/config';
import { collectProblem, describeProblem, type Problem } from '../base/errors';
import { localMinute } from '../base/text';
import { AGENT_NAMES } from '../context/agents';
import { levelOf, sessionJson, sessionName, shortCount, type Session } from '../context/session';
import { readSession, SessionFinder } from '../context/session-finder';
import { findRoot } from '../notes/find-root';
import type { Io } from './cli';
import { loadLanguage } from './language';
import { textOf } from './output';
import { realFolder } from './real-folder';

export async function contextText(
  folder: string,
  options: { transcript?: string; json?: true },
  io: Pick<Io, 'stderr'>,
): Promise<string> {
  loadLanguage();
  const { start, root, config } = await locateMeter(folder, io);
  const { transcript } = options;
  const sessions =
    transcript === undefined
      ? await new SessionFinder(root).sessions(config)
      : [await readSession(path.resolve(start, transcript), config)].filter((session) => session !== undefined);
  const none =
    transcript === undefined
      ? `No ${AGENT_NAMES} session was found for this folder. Another harness can use \`baton context report\`.`
      : 'This transcript holds no session: it is empty, or a subagent’s.';
  return textOf(
    options,
    { sessions: sessions.map(sessionJson) },
    sessions.length === 0 ? [none] : sessions.flatMap((session) => sessionLines(session, config)),
  );
}

/** The meter needs no git, which would cost more than all the rest. */
export async function locateMeter(
  folder: string,
  io: Pick<Io, 'stderr'>,
): Promise<{ start: string; root: string; config: Config }> {
  const start = await realFolder(folder);
  const root = await findRoot(start);
  const problems: Problem[] = [];
  const config = { ...DEFAULT_CONFIG, ...(await collectProblem(problems, () => readConfig({ root, boundary: root }))) };
  for (const problem of problems) {
    io.stderr.write(textOf({}, {}, [`baton: ${describeProblem(problem)} The defaults are used.`]));
  }
  return { start, root, config };
}

export function sessionLines(session: Session, config: Config): string[] {
  const { tokens, window, percent, estimated, live } = session;
  const use =
    tokens === null
      ? 'context use unknown'
      : `${estimated ? 'about ' : ''}${percent === null ? '' : `${percent}%, `}${shortCount(tokens)} of ${window === null ? 'an unknown window' : shortCount(window)}`;
  const remark = !live
    ? `, last active ${localMinute(new Date(session.lastActive))}`
    : levelOf(session, config) === 'calm'
      ? ''
      : ', time to hand off';
  return [
    `${sessionName(session)}: ${use}${remark}`,
    `  ${session.id}, ${session.model ?? 'model unknown'}; window: ${session.windowDetail}`,
  ];
}

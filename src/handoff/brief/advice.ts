// What the brief tells a session to do. Each sentence is given only where it applies.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { fill } from '../../base/text';
import { isHealthy } from '../../evidence/check-summary';
import { makesCommits, type Project } from '../../git/project';
import type { Status } from '../status';
import routine from './routine.md';

export function advice(status: Status): string {
  return fill(routine, { start: firstMoves(status), end: lastMoves(status.project) });
}

function lastMoves(project: Project): string {
  if (makesCommits(project)) {
    return 'update the notes, run the check and commit: `baton handoff --done … --next …` does all three.';
  }
  const ending =
    'update the notes and run the check: `baton handoff --done … --next …` does both, and makes no commit.';
  return project.isPrivate
    ? `${ending} The notes are private: never commit them, or quote them in a commit message.`
    : ending;
}

function firstMoves({ project, check, git, progress, problems, guard, features, work }: Status): string {
  return [
    git?.operation && `Finish or abort the ${git.operation} first.`,
    problems.some(({ severity }) => severity === 'error') && 'Mend the unreadable file, keeping its content.',
    work.actions.some(({ state }) => state === 'unconfirmed') && 'Do not repeat an unconfirmed action by other means.',
    guard?.violations.length && 'Repair the feature list.',
    existsSync(path.join(project.root, 'init.sh'))
      ? 'Run ./init.sh and smoke-test before new work.'
      : 'Smoke-test the project before new work.',
    check?.outcome === 'failed' && !isHealthy(check) && 'The check is red: mend that first.',
    features?.items.some(({ standing }) => standing === 'regressed') && 'Mend what has regressed before new features.',
    !progress && 'There are no progress notes to go on.',
  ]
    .filter(Boolean)
    .join(' ');
}

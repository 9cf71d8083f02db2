// What a session did that no handoff covers, and whether later commits have overtaken it.
import { DAY_MS } from '../base/duration';
import type { Digest, Moment } from '../context/digest';
import type { SessionFile } from '../context/session';
import { actionsOf } from '../context/shell-commands';
import { commitsWithFiles } from '../git/history';
import { stateFileNames, withoutStateFiles } from '../notes/state-files';
import { timeOfChange } from './change-times';
import { hasNamed, TICK_MS } from './session-traces';
import type { Status } from './status';

const COMMIT = /\bgit (?:-\S+ \S+ )*commit\b|\bbaton checkpoint\b/;
const HANDOFF = /\shandoff(?:\s|$)/;
const MOST_CHANGES = 200;

export interface WorkLeft {
  /** Of its last change, or else of its last step. */
  time: number;
  /** If not, it had only set out: it has open tasks, or was cut off while it ran commands. */
  hasChanges: boolean;
  edits: Digest['edits'];
  /** What it changed apart from the state files, by edit tools or by commands. */
  files: string[];
  /** It ended by updating the notes and committing, which is a handoff by hand. */
  isWrappedUp: boolean;
}

/** Undefined for a session that has only read and talked since the last handoff, which was at `since`. */
export function workLeftBy(session: SessionFile, digest: Digest, status: Status, since: number): WorkLeft | undefined {
  const handoff = status.journal?.latest('handoff', session.id);
  const read = handoff?.id === status.handoff?.id ? handoff?.data.transcript : undefined;
  const isLater = ({ time, offset }: Moment): boolean =>
    read?.file === session.transcript && offset !== undefined ? offset > read.bytes : time > since;
  const edits = digest.edits.filter(isLater);
  // The command that hands off ends after its own handoff.
  const commands = digest.commands.filter((command) => isLater(command) && !HANDOFF.test(command.text));
  const byCommands = changedByCommands(commands, status);
  const commit = commands.findLast(({ text, failed }) => !failed && COMMIT.test(text));
  const files = withoutStateFiles(
    status,
    [...edits, ...byCommands].map(({ file }) => file),
  );
  // A session that only commits has saved another's work.
  const hasRunMore = commands.some(({ text }) => actionsOf(text).some((action) => !/^(?:git|baton) /.test(action)));
  const hasChanges = files.length > 0 || (commit !== undefined && hasRunMore);
  const hasSetOut =
    !handoff &&
    digest.lastTime > since &&
    (digest.openTasks.length > 0 || (digest.ending !== 'finished' && commands.length + edits.length > 0));
  if (!hasChanges && !hasSetOut) return undefined;

  const last = edits.at(-1);
  const times = hasChanges ? [...edits, ...byCommands, commit].map((step) => step?.time ?? 0) : [digest.lastTime];
  return {
    time: Math.min(Math.max(...times), Date.parse(session.lastActive)),
    hasChanges,
    edits,
    files,
    isWrappedUp:
      digest.ending === 'finished' &&
      last !== undefined &&
      stateFileNames(status).includes(last.file) &&
      (commit?.time ?? 0) >= last.time,
  };
}

/** The uncommitted files that changed while a command ran, or that it names and have changed since it began. */
function changedByCommands(commands: Digest['commands'], { project, git }: Status): { file: string; time: number }[] {
  const latestFirst = commands.toReversed();
  const calls = commands.map(({ text }) => text);
  return (commands.length > 0 ? (git?.changes ?? []) : []).slice(0, MOST_CHANGES).flatMap((change) => {
    const { time, unsure } = timeOfChange(project.root, change);
    const begun = latestFirst.filter(({ from }) => from - TICK_MS <= time);
    const command =
      begun.find((ran) => unsure === undefined && time <= ran.time) ??
      (begun.length > 0 && hasNamed({ calls }, change.path)
        ? begun.find(({ text }) => hasNamed({ calls: [text] }, change.path))
        : undefined);
    return command ? [{ file: change.path, time: command.time }] : [];
  });
}

/** Nothing of the work lies uncommitted, and the project has moved on. A commit that only saves the work is not that. */
export async function isOvertaken({ time, files, isWrappedUp }: WorkLeft, status: Status): Promise<boolean> {
  const { git, project } = status;
  const uncommitted = files.filter((file) => git?.changes.some(({ path }) => path === file));
  if (isWrappedUp && uncommitted.length === 0) return true;
  const later = git?.commits.filter((commit) => commit.parents.length > 0 && Date.parse(commit.time) > time) ?? [];
  if (!project.repo || later.length === 0) return false;

  const listed = await commitsWithFiles(project.repo, ['--no-walk', ...later.map(({ id }) => id)]);
  if (uncommitted.some((file) => !listed.some((commit) => commit.files.includes(file)))) return false;
  const notes = stateFileNames(status);
  const otherWork = listed.filter((commit) => commit.files.some((file) => !files.includes(file)));
  return (
    otherWork.length > 1 ||
    otherWork.some(
      (commit) =>
        [notes, files].every((names) => commit.files.some((file) => names.includes(file))) ||
        later.some(({ id, time: made }) => id === commit.id && Date.parse(made) > time + DAY_MS),
    )
  );
}

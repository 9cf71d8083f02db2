// What the brief says of the last session: how it ended, and its words.
import { clip, listSome, localMinute, plural } from '../../base/text';
import type { Digest } from '../../context/digest';
import { findCauses } from '../../evidence/causes';
import { readTestOutput } from '../../evidence/test-output';
import { matchSame, OPEN_KINDS } from '../../notes/progress/match';
import type { Recovery } from '../last-session';
import type { Status } from '../status';
import { describeCause } from './failures';
import type { Piece } from './pack';
import { heading, labelled, quoted, safe } from './quote';
import { Queue } from './shares';

const CAUSES_SHOWN = 3;
const ENDINGS = {
  finished: '',
  'mid-turn': ' It stopped in mid-turn.',
  limit: ' A usage limit stopped it.',
  error: ' An error from its model stopped it.',
};

export function sessionFacts({ recovery }: Status): string[] {
  const { last, atWork = [] } = recovery ?? {};
  return [
    ...(last ? [lastSessionFact(last)] : []),
    ...(atWork.length > 0 ? [`Still at work in this folder: another session (${listSome(atWork, 3)}).`] : []),
  ];
}

function lastSessionFact({ agentName, time, presence, ending, hadHandedOff }: NonNullable<Recovery['last']>): string {
  const who = `The last session (${agentName}, ${timeAgo(time)})${hadHandedOff ? ' worked on after its handoff, and' : ''}`;
  const handoff = hadHandedOff ? 'no handoff of that work' : 'no handoff';
  if (presence === 'ended') return `${who} ended with ${handoff}.${ENDINGS[ending]}`;
  return `${who} has made ${handoff}. It ${presence === 'open' ? 'is still open' : 'may still be running'}.`;
}

function timeAgo(time: number): string {
  const minutes = Math.round((Date.now() - time) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${plural(minutes, 'minute')} ago`;
  return `${minutes < 48 * 60 ? plural(Math.round(minutes / 60), 'hour') : plural(Math.round(minutes / 1440), 'day')} ago`;
}

export function transcriptPieces({ quotes, progress, project }: Status): Piece[] {
  if (!quotes) return [];
  const { source, time, requests, earlierRequests, edited, failure, lastWords, openTasks } = quotes;
  const isListed = (task: string): boolean =>
    progress !== undefined && matchSame(progress, [...OPEN_KINDS, 'done'], task).length > 0;
  const lines = [
    ...requests.map(
      (text, index) =>
        `${index === requests.length - 1 ? 'Last request' : index === 0 ? 'First request' : 'Then'}: ${text}`,
    ),
    ...earlierRequests.map((text) => `Request to an earlier session: ${text}`),
    edited.length > 0 &&
      `Files edited: ${listSome(
        edited.map((name) => `\`${name}\``),
        12,
      )}`,
    failure && `Last failing command: ${describeFailure(failure, project.root)}`,
    lastWords && `The agent’s last words: ${lastWords}`,
    ...openTasks.filter((task) => !isListed(task)).map((task) => `Open task: ${task}`),
  ];
  const queue = new Queue('transcript');
  const label = safe(`From the transcript, not checked (${source}, ${localMinute(new Date(time))})`, 100);
  const noun = ['line from the transcript', 'lines from the transcript'] as const;
  const said = lines.filter((line) => typeof line === 'string');
  return [
    heading(
      '\n## The last session’s words',
      labelled(label, said, (line, lead) => queue.add(quoted(lead, line, { noun }))),
    ),
  ];
}

function describeFailure({ command, output }: NonNullable<Digest['failure']>, root: string): string {
  const failures = readTestOutput(output).failures.map(({ title }) => title);
  const causes = findCauses(output, root, { failures, accepted: [] }).slice(0, CAUSES_SHOWN);
  const names = failures.map((name) => clip(name, 110));
  return [
    `\`${command}\`.`,
    ...(names.length > 0 ? [`Failed: ${listSome(names, CAUSES_SHOWN)}.`] : []),
    ...(causes.length > 0
      ? [`It printed ${causes.map((cause) => describeCause(cause, causes.length)).join('; ')}.`]
      : []),
  ].join(' ');
}

// What the brief says of the last session: how it ended, and its words.
import { clip, clipEnds, listSome, localMinute, oneLine, plural } from '../../base/text';
import type { Digest } from '../../context/digest';
import { findCauses, type Cause } from '../../evidence/causes';
import { readTestOutput } from '../../evidence/test-output';
import { matchSame, OPEN_KINDS } from '../../notes/progress/match';
import type { Quotes } from '../quotes';
import type { Recovery, Status } from '../status';
import { describeCause } from './failures';
import type { Piece } from './pack';
import { FULL_BYTES, heading, labelled, quoted, safe } from './quote';
import { Queue } from './shares';

interface Line {
  label: string;
  text: string;
  noun: Piece['noun'];
  /** The lowest matters most. */
  rank: number;
}

const MINOR_RANK = 4;
const FILES_NAMED = 12;
const CAUSES_SHOWN = 3;
const SHORT_OUTPUT = 300;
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

export function transcriptPieces(status: Status): Piece[] {
  const { quotes, recovery } = status;
  if (!quotes) return [];
  const lines = linesOf(quotes, status);
  const gap = quotes.hasGap ? '; some requests after the first are missing' : '';
  const label = `From the transcript, not checked (${safe(quotes.source, 60)}, ${localMinute(new Date(quotes.time))}${gap})`;
  const ranked: { piece: Piece; rank: number }[] = [];
  const pieces = labelled(label, lines, ({ label: own, text, noun, rank }, lead) => {
    const piece = quoted(`${lead}${own}: `, text, { noun }, (whole, bytes) => clipEnds(safe(whole, FULL_BYTES), bytes));
    ranked.push({ piece, rank });
    return piece;
  });

  // After a handoff the notes say what the session's earlier requests have come to.
  const isOnlyRecord = recovery?.last !== undefined || recovery?.isOwn === true;
  const first = new Queue(isOnlyRecord ? 'recovered' : 'transcript');
  const rest = isOnlyRecord ? first : new Queue('earlier');
  for (const { piece, rank } of ranked.sort((a, b) => a.rank - b.rank)) (rank < MINOR_RANK ? first : rest).add(piece);
  const whose = recovery?.isOwn ? 'this' : recovery?.last ? 'that' : undefined;
  return [heading(`\n## ${whose ? `From ${whose} session’s transcript` : 'The last session’s words'}`, pieces)];
}

function linesOf(quotes: Quotes, { progress, current, project }: Status): Line[] {
  const { requests, earlierRequests, edited, failure, lastWords, openTasks } = quotes;
  const isListed = (task: string): boolean =>
    progress !== undefined && matchSame({ ...progress, ...current }, [...OPEN_KINDS, 'done'], task).length > 0;
  const other = (label: string, text: string | false | null): Line[] =>
    text ? [{ label, text, noun: ['line from the transcript', 'lines from the transcript'], rank: 1 }] : [];
  const files = edited.map((name) => `\`${name}\``);
  return [
    ...requestLines(requests, (index) =>
      index === requests.length - 1 ? 'Last request' : index === 0 ? 'First request' : 'Then',
    ),
    ...requestLines(earlierRequests, () => 'Request to an earlier session'),
    ...other('Files edited', listSome(files, FILES_NAMED)),
    ...other('Last failing command', failure && describeFailure(failure, project.root)),
    ...other('The agent’s last words', lastWords),
    ...openTasks
      .filter((task) => !isListed(task))
      .map((text, index): Line => ({
        label: 'Open task',
        text,
        noun: ['open task', 'open tasks'],
        rank: 1 + index / 2,
      })),
  ];
}

/** The first sets the task, and of the corrections the latest hold. */
function requestLines(requests: readonly string[], labelOf: (index: number) => string): Line[] {
  return requests.map((text, index) => ({
    label: labelOf(index),
    text,
    noun: ['request of the user’s', 'requests of the user’s'],
    rank: index === 0 ? 0 : requests.length - 1 - index,
  }));
}

/** Short output is given whole, and so is the end of output in which no error can be found. */
function describeFailure({ command, output }: NonNullable<Digest['failure']>, root: string): string {
  const text = oneLine(output);
  const isShort = Buffer.byteLength(text) <= SHORT_OUTPUT;
  const failures = isShort ? [] : readTestOutput(output).failures.map(({ title }) => title);
  const found = isShort ? [] : findCauses(output, root, { failures, accepted: [] }).slice(0, CAUSES_SHOWN);
  const causes: Pick<Cause, 'message'>[] = found.length > 0 ? found : [{ message: text.slice(-SHORT_OUTPUT) }];
  const names = failures.map((name) => clip(name, 110));
  return [
    `\`${command}\`.`,
    names.length > 0 && `Failed: ${listSome(names, CAUSES_SHOWN)}.`,
    text && `It printed ${causes.map((cause) => describeCause(cause, causes.length)).join('; ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

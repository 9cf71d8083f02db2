// What the brief says of the last session: how it ended, and its words.
import { english, listSome, plural, type Line } from '../base/message';
import { clip, clipEnds, localMinute, oneLine } from '../base/text';
import { REQUEST_BYTES, type Digest } from '../context/digest';
import { findCauses, type Cause } from '../evidence/results/causes';
import { readTestOutput } from '../evidence/results/test-output';
import { matchSame, OPEN_KINDS } from '../notes/progress/match';
import type { Quotes } from '../sessions/quotes';
import type { Recovery, Status } from '../status/status';
import { describeCause } from './failures';
import { Queue, type Piece } from './pack';
import { FULL_BYTES, headingPiece, labelled, quotedPiece, safeLine } from './quote';

interface TranscriptLine {
  label: string;
  text: string;
  noun: Piece['noun'];
  /** The lowest matters most. */
  rank: number;
}

const OPEN_TASK = ['open task', 'open tasks'] as const;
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

export function sessionFacts({ recovery }: Status): Line[] {
  const { last, busyAgents = [] } = recovery ?? {};
  const agents = english(listSome(busyAgents, 3));
  return [last && lastSessionFact(last), agents && `Still working in this folder: another session (${agents}).`];
}

function lastSessionFact({ agentName, time, liveness, ending, hadHandedOff }: NonNullable<Recovery['last']>): string {
  const who = `The last session (${agentName}, ${timeAgo(time)})${hadHandedOff ? ' continued after its handoff, and' : ''}`;
  const handoff = hadHandedOff ? 'no handoff of that work' : 'no handoff';
  if (liveness === 'ended') return `${who} ended with ${handoff}.${ENDINGS[ending]}`;
  return `${who} has made ${handoff}. It ${liveness === 'open' ? 'is still open' : 'may still be running'}.`;
}

function timeAgo(time: number): string {
  const minutes = Math.round((Date.now() - time) / 60_000);
  if (minutes < 1) return 'just now';
  const hoursOrDays =
    minutes < 48 * 60 ? plural(Math.round(minutes / 60), 'hour') : plural(Math.round(minutes / 1440), 'day');
  return `${english(minutes < 60 ? plural(minutes, 'minute') : hoursOrDays)} ago`;
}

export function transcriptPieces(status: Status): Piece[] {
  const { quotes, recovery } = status;
  if (!quotes) return [];
  const lines = linesOf(quotes, status);
  const gap = quotes.hasGap ? '; some requests after the first are missing' : '';
  const label = `From the transcript, not checked (${safeLine(quotes.source, 60)}, ${localMinute(new Date(quotes.time))}${gap})`;
  const longest = recovery?.isOwn ? roomForLongest(lines) : FULL_BYTES;
  const ranked: { piece: Piece; rank: number }[] = [];
  const pieces = labelled(label, lines, ({ label: own, text, noun, rank }, lead) => {
    const piece = quotedPiece(`${lead}${own}: `, text, { noun }, (whole, bytes) =>
      clipEnds(safeLine(whole, REQUEST_BYTES), bytes === FULL_BYTES ? longest : bytes),
    );
    ranked.push({ piece, rank });
    return piece;
  });

  // After a handoff the notes cover the session's earlier requests, so those rank lower.
  const isOnlyRecord = recovery?.last !== undefined || recovery?.isOwn === true;
  const first = new Queue(isOnlyRecord ? 'recovered' : 'transcript');
  const rest = isOnlyRecord ? first : new Queue('earlier');
  for (const { piece, rank } of ranked.sort((a, b) => a.rank - b.rank)) (rank < MINOR_RANK ? first : rest).add(piece);
  const whose = recovery?.isOwn ? 'this' : recovery?.last ? 'that' : undefined;
  return [headingPiece(`\n## ${whose ? `From ${whose} session’s transcript` : 'The last session’s words'}`, pieces)];
}

/** After a compaction, only the brief has the user's exact words. So a long request may take what the others leave. */
function roomForLongest(lines: readonly TranscriptLine[]): number {
  const [, ...others] = lines.map(({ text }) => Buffer.byteLength(text)).sort((a, b) => b - a);
  return Math.max(
    FULL_BYTES,
    others.reduce((room, bytes) => room - bytes, REQUEST_BYTES),
  );
}

function linesOf(quotes: Quotes, { progress, current, project }: Status): TranscriptLine[] {
  const { requests, earlierRequests, laterRequests = [], edited, failure, lastWords, openTasks } = quotes;
  const isListed = (task: string): boolean =>
    progress !== undefined && matchSame({ ...progress, ...current }, [...OPEN_KINDS, 'done'], task).length > 0;
  const other = (label: string, text: string | false | null): TranscriptLine[] =>
    text ? [{ label, text, noun: ['line from the transcript', 'lines from the transcript'], rank: 1 }] : [];
  const files = edited.map((name) => `\`${name}\``);
  return [
    ...requestLines(requests, (index) =>
      index === requests.length - 1 ? 'Last request' : index === 0 ? 'First request' : 'Then',
    ),
    ...requestLines(earlierRequests, () => 'Request to an earlier session'),
    ...requestLines(laterRequests, () => 'Request to a later session, which was cut off'),
    ...other('Files edited', english(listSome(files, FILES_NAMED))),
    ...other('Last failing command', failure && describeFailure(failure, project.root)),
    ...other('The agent’s last words', lastWords),
    ...openTasks
      .filter((task) => !isListed(task))
      .map((text, index): TranscriptLine => ({ label: 'Open task', text, noun: OPEN_TASK, rank: 1 + index / 2 })),
  ];
}

/** The first request sets the task, and the latest corrections override earlier ones. */
function requestLines(requests: readonly string[], labelOf: (index: number) => string): TranscriptLine[] {
  return requests.map((text, index) => ({
    label: labelOf(index),
    text,
    noun: ['user request', 'user requests'],
    rank: index === 0 ? 0 : requests.length - 1 - index,
  }));
}

/** Quotes short output in full. Of long output, quotes the errors, or the end if no error is found. */
function describeFailure({ command, output }: NonNullable<Digest['failure']>, root: string): string {
  const text = oneLine(output);
  const isShort = Buffer.byteLength(text) <= SHORT_OUTPUT;
  const failures = isShort ? [] : readTestOutput(output).failures.map(({ title }) => title);
  const found = isShort ? [] : findCauses(output, root, { failures, accepted: [] }).slice(0, CAUSES_SHOWN);
  const causes: Pick<Cause, 'message'>[] = found.length > 0 ? found : [{ message: text.slice(-SHORT_OUTPUT) }];
  const names = failures.map((name) => clip(name, 110));
  const printed = causes.map((cause) => describeCause(cause, causes.length)).join('; ');
  const failed = names.length > 0 ? ` Failed: ${english(listSome(names, CAUSES_SHOWN))}.` : '';
  return `\`${command}\`.${failed}${text && ` It printed ${printed}.`}`;
}

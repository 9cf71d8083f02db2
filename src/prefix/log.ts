// Checks a log with one request body per line. The log grows quadratically with a conversation, so it is streamed.
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { TextDecoder } from 'node:util';
import { unicodeDecoder } from '../base/encoding';
import { FileError, unreadableFileError } from '../base/errors';
import { at, stringAt, tryParse } from '../base/json';
import { msg, plural, sentences, type Text } from '../base/message';
import { findBreaks, isFreshStart, type PrefixBreak } from './compare';
import { viewOf, type RequestTurn, type RequestView } from './view';

export interface PrefixReport {
  requests: number;
  conversations: number;
  /** Requests that continue a thread. The service stores their history, so they cannot be checked. */
  continued: number;
  /** `request` counts from 1, and `line` is its line in the file. */
  breaks: (PrefixBreak & { request: number; line: number })[];
}

export async function checkPrefixes(file: string): Promise<PrefixReport> {
  const report: PrefixReport = { requests: 0, conversations: 0, continued: 0, breaks: [] };
  let before: RequestView | undefined;
  let threaded: RequestTurn[] = [];
  let line = 0;
  for await (const text of createInterface({ input: Readable.from(textOf(file)), crlfDelay: Infinity })) {
    line++;
    if (!text.trim()) continue;
    const body = requestIn(text, file, line);
    const request = ++report.requests;
    const after = viewOf(body);
    if (stringAt(body, 'thread', 'type') === 'continue') {
      report.continued++;
      threaded.push(...after.turns);
      continue;
    }
    const isFresh = !before || isFreshStart(before, after);
    if (isFresh) report.conversations++;
    const breaks = before && !isFresh ? findBreaks(before, after, threaded) : [];
    report.breaks.push(...breaks.map((found) => ({ request, line, ...found })));
    [before, threaded] = [after, []];
  }
  if (report.requests === 0) throw new FileError(file, null, msg`This file contains no requests.`);
  return report;
}

export function describePrefixReport({ requests, conversations, continued, breaks }: PrefixReport): Text {
  const [checked, among] = [plural(requests, 'request'), plural(conversations, 'conversation')];
  return sentences(
    breaks.length === 0
      ? msg`No break in ${checked} of ${among}.`
      : msg`${plural(breaks.length, 'break')} in ${checked} of ${among}.`,
    continued > 0 && msg`${continued} of them continue a thread, whose history the service stores.`,
  );
}

function requestIn(text: string, file: string, line: number): unknown {
  const body = tryParse(text);
  const messages = at(body, 'messages');
  if (Array.isArray(messages) && messages.every((message) => stringAt(message, 'role'))) return body;
  const fault = body === undefined ? msg`This line is not JSON.` : msg`This line has no "messages" with roles.`;
  throw new FileError(file, line, sentences(fault, msg`Log one complete Messages API request body per line.`));
}

/** PowerShell's `>` writes UTF-16. */
async function* textOf(file: string): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  try {
    for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
      decoder ??= unicodeDecoder(chunk);
      yield decoder.decode(chunk, { stream: true });
    }
  } catch (error) {
    throw unreadableFileError(file, error);
  }
}

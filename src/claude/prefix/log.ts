// Checks a file of logged request bodies, one on each line. Such a file grows with the square of a conversation.
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { TextDecoder } from 'node:util';
import { unicodeDecoder } from '../../base/encoding';
import { BatonError, FileError, messageOf } from '../../base/errors';
import { at, stringAt, tryParse } from '../../base/json';
import { plural } from '../../base/text';
import { findBreaks, isFreshStart, type Break } from './compare';
import { viewOf, type Turn, type View } from './view';

export interface PrefixReport {
  requests: number;
  conversations: number;
  /** These continue a thread, so the service holds their history. */
  continued: number;
  /** `request` counts from 1, and `line` is its line in the file. */
  breaks: (Break & { request: number; line: number })[];
}

export async function checkPrefixes(file: string): Promise<PrefixReport> {
  const report: PrefixReport = { requests: 0, conversations: 0, continued: 0, breaks: [] };
  let before: View | undefined;
  let threaded: Turn[] = [];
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
  if (report.requests === 0) throw new FileError(file, null, 'This file holds no request.');
  return report;
}

export function describeReport({ requests, conversations, continued, breaks }: PrefixReport): string {
  const unchecked = continued > 0 ? ` ${continued} of them continue a thread, whose history the service holds.` : '';
  const found = breaks.length === 0 ? 'No break' : plural(breaks.length, 'break');
  return `${found} in ${plural(requests, 'request')} of ${plural(conversations, 'conversation')}.${unchecked}`;
}

function requestIn(text: string, file: string, line: number): unknown {
  const body = tryParse(text);
  const messages = at(body, 'messages');
  if (Array.isArray(messages) && messages.every((message) => stringAt(message, 'role'))) return body;
  const fault = body === undefined ? 'This line is not JSON' : 'This line has no "messages" with roles';
  throw new FileError(file, line, `${fault}. Log each Messages API request body whole, on a line of its own.`);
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
    throw new BatonError('usage', `${file} could not be read: ${messageOf(error)}`);
  }
}

import { diffComm } from 'node-diff3';
import { splitLines } from '../base/text';

/** The lines that go and come, marked as in a diff. */
export function changedLines(before: string, after: string): string[] {
  return diffComm(splitLines(before), splitLines(after)).flatMap((part) =>
    'common' in part
      ? []
      : [...part.buffer1.map((line) => `- ${line.trimEnd()}`), ...part.buffer2.map((line) => `+ ${line.trimEnd()}`)],
  );
}

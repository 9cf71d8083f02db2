// Reads a session's conversation as its user saw it: with what a fork builds on, and less what was rewound.
import { ifExists } from '../base/errors';
import type { Agent } from './agent';
import { Branches, type TurnNode } from './branches';
import { visitRecords, withFile } from './records';

export interface Thread<T> {
  shown: T[];
  /** What came from turns that were rewound or rolled back. */
  withdrawn: T[];
  /** The file in which the conversation begins, if the reading did not reach back that far. */
  unreadStart: string | undefined;
}

/** What `pick` makes of each record in the last `bytes` of the conversation. It is told where the record ends. */
export async function readThread<T>(
  agent: Agent,
  transcript: string,
  bytes: number,
  pick: (record: unknown, file: string, offset: number) => readonly T[],
): Promise<Thread<T>> {
  const segments = [...((await agent.listBases?.(transcript)) ?? []), { file: transcript, end: Infinity }];
  const ranges: { file: string; start: number; end: number }[] = [];
  let room = bytes;
  for (const segment of segments.toReversed()) {
    const size = await ifExists(withFile(segment.file, async (handle) => (await handle.stat()).size));
    const end = Math.min(segment.end, size ?? 0);
    if (room > 0) ranges.unshift({ file: segment.file, start: Math.max(0, end - room), end });
    room -= end;
  }

  const branches = new Branches();
  const follow = agent.follower?.(branches) ?? (() => branches.head);
  const found: { turn: TurnNode; value: T }[] = [];
  for (const { file, start, end } of ranges) {
    const visit = (record: unknown, offset: number): void => {
      const turn = follow(record);
      if (turn) for (const value of pick(record, file, offset)) found.push({ turn, value });
    };
    await ifExists(withFile(file, (handle) => visitRecords(handle, start, end, visit)));
  }
  const shown = branches.shown();
  return {
    shown: found.filter(({ turn }) => shown.has(turn)).map(({ value }) => value),
    withdrawn: found.filter(({ turn }) => !shown.has(turn)).map(({ value }) => value),
    unreadStart: room < 0 ? segments[0]?.file : undefined,
  };
}

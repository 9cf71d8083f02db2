// A long list of file names, left in the bytes that they were read from. A capture looks at few of them, and making a
// string of each would take longer than comparing them.

export interface NameList {
  bytes: Buffer;
  /** Where each name starts. A zero ends it. */
  starts: number[];
}

/** For the output of a command with `-z`. Each name comes after `tagBytes` other bytes. */
export function splitNames(bytes: Buffer, tagBytes = 0): NameList {
  const starts: number[] = [];
  for (let start = 0, at = 0; at < bytes.length; at++) {
    if (bytes[at] !== 0) continue;
    starts.push(start + tagBytes);
    start = at + 1;
  }
  return { bytes, starts };
}

/** The text from `start` to the next zero. */
export function textAt(bytes: Buffer, start: number): string {
  return bytes.toString('utf8', start, bytes.indexOf(0, start));
}

/** Compares the names at these offsets in git's order, which is by bytes. */
export function compareNames(one: Buffer, oneStart: number, other: Buffer, otherStart: number): number {
  for (let offset = 0; ; offset++) {
    const byte = one[oneStart + offset] ?? 0;
    const difference = byte - (other[otherStart + offset] ?? 0);
    if (difference !== 0 || byte === 0) return difference;
  }
}

/** Where `name` starts in a sorted list. Undefined if it is not there. */
export function findName({ bytes, starts }: NameList, name: string): number | undefined {
  const wanted = Buffer.from(`${name}\0`);
  for (let low = 0, high = starts.length; low < high;) {
    const middle = Math.floor((low + high) / 2);
    const start = starts[middle] ?? 0;
    const order = compareNames(bytes, start, wanted, 0);
    if (order === 0) return start;
    if (order < 0) low = middle + 1;
    else high = middle;
  }
  return undefined;
}

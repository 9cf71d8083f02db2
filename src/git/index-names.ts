// Lists the files in one of Baton's own indexes. The usual form, version 2 with SHA-1 (gitformat-index), is read from
// its file, which saves starting git. Git is asked for any other, and for one that is damaged.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { ifExists } from '../base/errors';
import { gitBytes } from './exec';
import { splitNames, type NameList } from './name-list';
import type { GitFolders } from './repository';
import { inStore, PRIVATE_INDEX_ARGS } from './store';

const SIGNATURE = 'DIRC\0\0\0\x02';
const HEADER_BYTES = 12;
const CHECKSUM_BYTES = 20;
/** An entry's times, mode, size, id and flags come before its name. */
const NAME_OFFSET = 62;
const FLAG_BYTES = 2;
/** The flags end in the name's length, or in this for any longer name. */
const LONGEST_LENGTH = 0xfff;
/** One to eight zeros follow a name, so that the entry's length is a multiple of this. */
const ALIGNMENT = 8;

/** In git's order. The index must not be split or sparse, which `PRIVATE_INDEX_ARGS` ensures. */
export async function namesInIndex(repo: GitFolders, index: string): Promise<NameList> {
  const bytes = await ifExists(readFile(index));
  if (bytes === undefined) return splitNames(Buffer.alloc(0));
  return hasUsualForm(bytes)
    ? namesOf(bytes)
    : splitNames(await gitBytes([...PRIVATE_INDEX_ARGS, 'ls-files', '-z'], inStore(repo, index)));
}

function hasUsualForm(bytes: Buffer): boolean {
  const [content, checksum] = [bytes.subarray(0, -CHECKSUM_BYTES), bytes.subarray(-CHECKSUM_BYTES)];
  return (
    bytes.toString('latin1', 0, SIGNATURE.length) === SIGNATURE &&
    createHash('sha1').update(content).digest().equals(checksum)
  );
}

function namesOf(bytes: Buffer): NameList {
  const count = bytes.readUInt32BE(SIGNATURE.length);
  const starts: number[] = [];
  for (let entry = HEADER_BYTES; starts.length < count;) {
    const start = entry + NAME_OFFSET;
    const length = bytes.readUInt16BE(start - FLAG_BYTES) & LONGEST_LENGTH;
    const end = length < LONGEST_LENGTH ? start + length : bytes.indexOf(0, start);
    starts.push(start);
    entry = end + ALIGNMENT - ((end - entry) % ALIGNMENT);
  }
  return { bytes, starts };
}

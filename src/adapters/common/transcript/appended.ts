// Reads a transcript of JSON Lines that the agent only appends to. The cost of following it does not grow with its size.
import type { Stats } from 'node:fs';
import { checksum } from '../../../base/checksum';
import { ifExists } from '../../../base/errors';
import { emptyReading, KEPT_TURNS, type Reading } from '../../reading';
import type { Conversation, ReadRange, Step, TranscriptReader, UsageFollower } from '../../sessions';
import { statOf } from '../files';
import { bytesBetween, findInHead, findLast, recordsMarked, visitRecords } from './json-lines';
import { headOf, StepCollector, type RecordFormat } from './records';

/** Enough to reach an id or a time in the last record. */
const CHECKED_BYTES = 400;
const FIRST_BYTES = 128 * 1024;
/** Beyond this, Baton looks only for a token count and its model, not for the pace. */
const TAIL_BYTES = 512 * 1024;
/** How far back to search for a title or a reported window. */
const PERSISTENT_BYTES = 2 * 1024 * 1024;

export interface AppendedFormat extends RecordFormat {
  /** A string in every compaction record, used to find one without parsing the other records. */
  compactionMark: string;
  /** Strings in the rare records that set a title or a window, which stay valid long after they are written. */
  persistentMarks?: string[];
  /** The earlier parts of a conversation that are stored in other files, oldest first. */
  listBases?(file: string): Promise<Segment[]>;
}

/** A transcript, up to an offset. */
export interface Segment {
  file: string;
  end: number;
}

export function appendedTranscript(format: AppendedFormat): TranscriptReader {
  return {
    hasConversation: format.conversation !== undefined,
    follow: (file) => new Tail(format, file),
    read: (file, pick, range) => readSteps(format, file, pick, range),
    findFirst: (file, bytes, pick) => findInHead(file, bytes, (record) => pick(headOf(format, record))),
  };
}

async function readSteps<T>(
  format: AppendedFormat,
  transcript: string,
  pick: (step: Step) => readonly T[],
  { bytes = Infinity, isOwnOnly = false }: ReadRange = {},
): Promise<Conversation<T>> {
  const bases = isOwnOnly ? [] : ((await format.listBases?.(transcript)) ?? []);
  const segments = [...bases, { file: transcript, end: Infinity }];
  const ranges: { file: string; from: number; to: number }[] = [];
  let room = bytes;
  for (const { file, end } of segments.toReversed()) {
    const to = Math.min(end, statOf(file)?.size ?? 0);
    if (room > 0) ranges.unshift({ file, from: Math.max(0, to - room), to });
    room -= to;
  }
  const steps = new StepCollector(format, pick);
  for (const { file, ...range } of ranges) {
    await ifExists(
      visitRecords(file, (record, end) => steps.add(record, file === transcript ? end : undefined), range),
    );
  }
  return steps.result(room < 0 ? segments[0]?.file : undefined);
}

interface Position {
  offset: number;
  /** Of the bytes just before the offset. It shows whether the file has been rewritten. */
  checksum: number;
  /** Whether `reading.compaction` accounts for the whole file, not only the part read. */
  isCompactionKnown: boolean;
}

class Tail implements UsageFollower {
  private reading = emptyReading();
  private at: Position = { offset: 0, checksum: NaN, isCompactionKnown: false };

  constructor(
    private readonly format: AppendedFormat,
    private readonly file: string,
  ) {}

  position(): Position {
    return this.at;
  }

  resume(reading: Reading, position: unknown): void {
    [this.reading, this.at] = [reading, position as Position];
  }

  async update({ size }: Stats): Promise<Reading> {
    const { offset } = this.at;
    const isAppended = size > offset && size - offset < 16 * TAIL_BYTES && this.at.checksum === (await this.checksum());
    await (isAppended ? this.meter(offset, size) : this.startOver(size));
    this.at.checksum = await this.checksum();
    return this.reading;
  }

  private async checksum(): Promise<number> {
    const { offset } = this.at;
    return checksum((await bytesBetween(this.file, Math.max(0, offset - CHECKED_BYTES), offset)).toString('latin1'));
  }

  private async meter(from: number, to: number): Promise<void> {
    this.at.offset = await visitRecords(this.file, (record) => this.format.meter(this.reading, record), { from, to });
  }

  private async startOver(size: number): Promise<void> {
    // One tool result can be larger than the tail, so look further back until there is a count and its model.
    for (let span = FIRST_BYTES; ; span *= 4) {
      this.reading = emptyReading();
      this.at.isCompactionKnown = span >= size;
      await this.meter(Math.max(0, size - span), size);
      const { tokens, compaction, model, turns } = this.reading;
      const hasPace = turns.length === KEPT_TURNS || span >= TAIL_BYTES;
      if (span >= size) return;
      if ((tokens ?? compaction) !== null && model !== null && hasPace) return this.readPersistentRecords(size);
    }
  }

  private async readPersistentRecords(size: number): Promise<void> {
    const { persistentMarks, meter } = this.format;
    if (!persistentMarks) return;
    const probe = emptyReading();
    const records = await recordsMarked(this.file, Math.max(0, size - PERSISTENT_BYTES), size, persistentMarks);
    for (const record of records) meter(probe, record);
    this.reading.reported ??= probe.reported;
    // The record that would settle a compaction has no mark. One that the tail does not have is checked before it is used.
    const isInTail = this.reading.compaction === probe.compaction;
    this.reading.autoCompaction ??= (isInTail ? null : probe.pendingCompaction) ?? probe.autoCompaction;
    this.reading.title = probe.title ?? this.reading.title;
  }

  /** The first call may search the whole file, so it can be slow. */
  async lastCompaction(): Promise<string | null> {
    if (this.reading.compaction === null && !this.at.isCompactionKnown) {
      const compactionIn = (record: unknown): string | undefined => {
        const probe = emptyReading();
        this.format.meter(probe, record);
        return probe.compaction ?? undefined;
      };
      const found = await ifExists(
        findLast(this.file, this.format.compactionMark, compactionIn, { to: this.at.offset }),
      );
      this.reading.compaction ??= found ?? null;
      this.at.isCompactionKnown = true;
    }
    return this.reading.compaction;
  }
}

// The quick look at a transcript that a hook takes after every tool call.
import { statSync } from 'node:fs';
import type { Glance } from '../../hooks';
import { emptyReading } from '../../reading';
import { findLast } from './json-lines';
import type { Meter } from './records';
import { meterAll, type LoadRecords } from './rewritten';

/** The most to search for a compaction. */
const MOST_BYTES = 8 * 1024 * 1024;

/** A transcript with no count in this many records has none. */
const MOST_RECORDS = 300;

export function glanceAtEnd(meter: Meter, compactionMark: string): Glance {
  return {
    async latest(file, model) {
      const reading = { ...emptyReading(), model };
      let records = 0;
      // Every record contains a brace, so this visits all of them, from the end to the last token count.
      await findLast(file, '{', (record) => {
        meter(reading, record);
        return (
          reading.tokens !== null ||
          reading.compaction !== null ||
          reading.model !== model ||
          ++records === MOST_RECORDS ||
          undefined
        );
      });
      return reading;
    },
    async mayHaveCompacted(file, before) {
      const { size } = statSync(file);
      if (before > size || size - before > MOST_BYTES) return true;
      return (await findLast(file, compactionMark, () => true, { from: before })) ?? false;
    },
  };
}

export function glanceAtWhole(load: LoadRecords, meter: Meter): Glance {
  return {
    latest: async (file) => meterAll((await load(file)) ?? [], meter),
    // The reading above already shows the last compaction.
    mayHaveCompacted: () => Promise.resolve(false),
  };
}

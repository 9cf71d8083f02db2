// Reads a transcript that makes sense only as a whole, because the agent rewrites it or amends its earlier parts.
import { emptyReading, type Reading } from '../../reading';
import type { TranscriptReader } from '../../sessions';
import { headOf, StepCollector, type Meter, type RecordFormat } from './records';

/** The session's records, in order. Undefined while the file is half written. */
export type LoadRecords = (file: string) => Promise<readonly unknown[] | undefined>;

/** A step's offset is the number of records up to it. */
export function rewrittenTranscript(load: LoadRecords, format: RecordFormat): TranscriptReader {
  return {
    hasConversation: format.conversation !== undefined,
    follow(file) {
      let reading = emptyReading();
      return {
        async update() {
          const records = await load(file);
          return (reading = records ? meterAll(records, format.meter) : reading);
        },
        lastCompaction: () => Promise.resolve(reading.compaction),
      };
    },
    async read(file, pick) {
      const steps = new StepCollector(format, pick);
      (await load(file))?.forEach((record, index) => steps.add(record, index + 1));
      return steps.result();
    },
    async findFirst(file, _bytes, pick) {
      for (const record of (await load(file)) ?? []) {
        const found = pick(headOf(format, record));
        if (found !== undefined) return found;
      }
      return undefined;
    },
  };
}

export function meterAll(records: readonly unknown[], meter: Meter): Reading {
  const reading = emptyReading();
  for (const record of records) meter(reading, record);
  return reading;
}

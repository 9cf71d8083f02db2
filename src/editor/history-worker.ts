// The worker thread of `HistoryReader`. Its results reach the editor through the cache.
import { workerData } from 'node:worker_threads';
import { readHistory, type HistoryPlace } from '../notes/history/read';

export interface HistoryJob {
  place: HistoryPlace;
  files: string[];
}

async function readAll({ place, files }: HistoryJob): Promise<void> {
  for (const file of files) await readHistory(place, file, 'whole');
}

// A rejection ends the thread with an `error` event.
void readAll(workerData as HistoryJob);

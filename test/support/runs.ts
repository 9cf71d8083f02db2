// Follows a run from outside its process.
import { eventually, type TestProject } from './project';

/** The run's last record. Reading it costs nothing, where `baton run status` starts git and holds up this process. */
export function recordedRun(repo: TestProject) {
  const journal = repo.has('.git/baton/journal.jsonl') ? repo.read('.git/baton/journal.jsonl') : '';
  const line = journal.match(/^.*"type":"run".*\n/gm)?.at(-1);
  return line === undefined ? {} : JSON.parse(line).data;
}

/** What `baton run status` says once the record is as wanted. */
export async function untilRun(repo: TestProject, isWanted: (record) => boolean, timeoutMs = 60_000) {
  await eventually(() => {
    const record = recordedRun(repo);
    if (!isWanted(record)) throw new Error(`The run is ${record.state}: ${record.reason}`);
  }, timeoutMs);
  return repo.json('run', 'status');
}

export function untilHalted(repo: TestProject, timeoutMs?: number) {
  return untilRun(repo, ({ runner }) => runner === null, timeoutMs);
}

/** What a command has printed under `--json`. A run that stops or waits exits with an error, and still prints it. */
export function jsonIn({ stdout, stderr }: { stdout: string; stderr: string }) {
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

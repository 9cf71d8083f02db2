// The log of a check or of a feature's command. That of a failed one keeps the lines that say why.
import type { Project } from '../git/project';
import { writeLog } from '../journal/logs';
import { findCauses, type Cause, type Failing } from './causes';
import type { TestRun } from './run-tests';

const CAUSES_KEPT = 5;
const MESSAGES_KEPT = 20;

/** `failing` has the failures under the names by which they are recorded. */
export function writeTestLog(
  project: Project,
  { outcome, output, failures, reports }: TestRun,
  failing: Failing = { failures: failures.map(({ title }) => title), accepted: [] },
): Promise<string | null> {
  if (outcome !== 'failed') return writeLog(project, output);
  const causesIn = (text: string): Cause[] => findCauses(text, project.root, failing);
  // A runner that writes a report may print nothing.
  const reported = causesIn(output).some(({ failure }) => failure)
    ? []
    : (reports?.messages.slice(0, MESSAGES_KEPT) ?? []);
  const whole = [output, ...reported].join('\n');
  const excerpts = causesIn(whole).map(({ excerpt }) => excerpt);
  return writeLog(project, whole, excerpts.slice(0, CAUSES_KEPT).join('\n\n'));
}

// What the brief says of the check and of failed features, with the lines of output that say why.
import { english, listSome, msg, type Text } from '../base/message';
import { maskTokens } from '../base/secrets';
import { clip, localMinute, oneLine, quoted } from '../base/text';
import { describeCheck, isHealthy, newFailures } from '../evidence/check-result';
import type { JudgedFeature, VerificationStatus } from '../evidence/receipts';
import { findCauses, type Cause, type FailureNames } from '../evidence/results/causes';
import { readTestOutput } from '../evidence/results/test-output';
import type { Project } from '../git/project';
import { findLog } from '../journal/logs';
import type { Status } from '../status/status';

const NAMES_SHOWN = 5;
const CAUSES_SHOWN = 3;
const FEATURES_SHOWN = 3;
/** Shared by all the error messages of one fact. */
const MESSAGE_BYTES = 480;
const LONGEST_MESSAGE = 300;

export async function checkFact({ check, project, git }: Status): Promise<string> {
  const named = (command: string): string => `Check \`${clip(maskTokens(command), 120)}\``;
  if (!check) {
    const { check: command } = project.config;
    const recorded = git?.commits[0]?.trailers.Check;
    const inCommit = recorded?.startsWith('failed')
      ? ` The last commit records a red check (${clip(recorded, 30)}).`
      : '';
    return (command === undefined ? 'No check is set.' : `${named(command)}: not run here yet.`) + inCommit;
  }
  const onCode = check.current ? 'on this code' : 'on older code';
  const when = check.current === null ? `at ${localMinute(new Date(check.time))}` : onCode;
  const isRed = check.outcome === 'failed' && !isHealthy(check);
  const shown = newFailures(check).slice(0, NAMES_SHOWN);
  const causes = (isRed ? await causesIn(project, check.log, check) : [])
    .filter(({ failure }) => failure === undefined || shown.includes(failure))
    .slice(0, CAUSES_SHOWN);
  const say = (cause: Cause): string => describeCause(cause, causes.length);
  const result = describeCheck(check, NAMES_SHOWN, (name) => {
    const cause = causes.find(({ failure }) => failure === name);
    return clip(name, 110) + (cause ? ` (${say(cause)})` : '');
  });
  const general = causes.filter(({ failure }) => failure === undefined).map(say);
  return `${named(check.command ?? '')}, ${when}: ${english(result)}${general.length > 0 ? ` It printed ${general.join('; ')}.` : ''}`;
}

/** Gives the cause for the first few failed features, starting with those that regressed. */
export async function featureFacts({ features, project }: Status): Promise<Text[]> {
  const items = features?.items ?? [];
  const first = ['regressed', 'failed']
    .flatMap((wanted) => items.filter(({ standing }) => standing === wanted))
    .slice(0, CAUSES_SHOWN);
  const reasons = new Map<JudgedFeature, string>();
  for (const feature of first) {
    const { log = null, reason = null } = feature.receipt ?? {};
    const cause = reason === null ? (await causesIn(project, log)).at(0) : { message: english(reason) };
    if (cause) reasons.set(feature, describeCause(cause, first.length));
  }
  return failedFeatures(items, reasons);
}

export function failedFeatures(
  features: readonly JudgedFeature[],
  reasons?: ReadonlyMap<JudgedFeature, string>,
): Text[] {
  const failed = (wanted: VerificationStatus, sentence: (names: Text) => Text): Text[] => {
    const named = features
      .filter((feature) => feature.standing === wanted)
      .map((feature) => {
        const reason = reasons?.get(feature);
        return `${clip(feature.id, 20)} ${quoted(feature.title, 50)}${reason ? ` (${reason})` : ''}`;
      });
    return named.length > 0 ? [sentence(listSome(named, FEATURES_SHOWN))] : [];
  };
  return [
    ...failed('regressed', (names) => msg`Regressed, having been verified before: ${names}.`),
    ...failed('failed', (names) => msg`Failed when last verified: ${names}.`),
  ];
}

/** A receipt does not name its failing tests, so they are read from the log too. */
async function causesIn(project: Project, log: string | null, failing?: FailureNames): Promise<Cause[]> {
  const output = await findLog(project, log);
  if (output === undefined) return [];
  const failures = failing?.failures ?? readTestOutput(output).failures.map(({ title }) => title);
  return findCauses(output, project.root, { failures, accepted: failing?.accepted ?? [] });
}

/** Uses curly quotation marks, and straightens those in the output, so that the output cannot end the quote. */
export function describeCause({ message, place }: Pick<Cause, 'message' | 'place'>, among: number): string {
  const text = oneLine(maskTokens(message)).replace(/[“”]/g, '"');
  const where = place === undefined ? '' : `, ${clip(place, 120)}`;
  return `“${clip(text, Math.min(LONGEST_MESSAGE, MESSAGE_BYTES / among))}”${where}`;
}

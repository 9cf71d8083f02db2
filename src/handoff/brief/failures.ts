// What the brief says of the check and of failed features, with the lines of output that say why.
import { maskTokens } from '../../base/secrets';
import { clip, listSome, localMinute, oneLine, quoted } from '../../base/text';
import { findCauses, type Cause, type Failing } from '../../evidence/causes';
import { describeCheck, isHealthy, newFailures } from '../../evidence/check-summary';
import type { JudgedFeature, Standing } from '../../evidence/receipts';
import { readTestOutput } from '../../evidence/test-output';
import type { Project } from '../../git/project';
import { findLog } from '../../journal/logs';
import type { Status } from '../status';

const NAMES_SHOWN = 5;
const CAUSES_SHOWN = 3;
const FEATURES_SHOWN = 3;
/** For all the messages of one fact. */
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
  const code =
    check.current === null
      ? `at ${localMinute(new Date(check.time))}`
      : check.current
        ? 'on this code'
        : 'on older code';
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
  return `${named(check.command ?? '')}, ${code}: ${result}${general.length > 0 ? ` It printed ${general.join('; ')}.` : ''}`;
}

/** The first few in the order of their lines say why they failed. */
export async function featureFacts({ features, project }: Status): Promise<string[]> {
  const items = features?.items ?? [];
  const first = ['regressed', 'failed']
    .flatMap((wanted) => items.filter(({ standing }) => standing === wanted))
    .slice(0, CAUSES_SHOWN);
  const reasons = new Map<JudgedFeature, string>();
  for (const feature of first) {
    const { log = null, reason = null } = feature.receipt ?? {};
    const cause = reason === null ? (await causesIn(project, log)).at(0) : { message: reason };
    if (cause) reasons.set(feature, describeCause(cause, first.length));
  }
  return failedFeatures(items, reasons);
}

export function failedFeatures(
  features: readonly JudgedFeature[],
  reasons?: ReadonlyMap<JudgedFeature, string>,
): string[] {
  const failed = (standing: Standing, lead: string): string[] => {
    const named = features
      .filter((feature) => feature.standing === standing)
      .map((feature) => {
        const reason = reasons?.get(feature);
        return `${clip(feature.id, 20)} ${quoted(feature.title, 50)}${reason ? ` (${reason})` : ''}`;
      });
    return named.length > 0 ? [`${lead}: ${listSome(named, FEATURES_SHOWN)}.`] : [];
  };
  return [
    ...failed('regressed', 'Regressed, having been verified before'),
    ...failed('failed', 'Failed when last verified'),
  ];
}

/** A receipt does not name its failing tests, so they are read from the log too. */
async function causesIn(project: Project, log: string | null, failing?: Failing): Promise<Cause[]> {
  const output = await findLog(project, log);
  if (output === undefined) return [];
  const failures = failing?.failures ?? readTestOutput(output).failures.map(({ title }) => title);
  return findCauses(output, project.root, { failures, accepted: failing?.accepted ?? [] });
}

/** Output is full of straight quotation marks, so it stands between curly ones, which it cannot close. */
export function describeCause({ message, place }: Pick<Cause, 'message' | 'place'>, among: number): string {
  const text = oneLine(maskTokens(message)).replace(/[“”]/g, '"');
  const where = place === undefined ? '' : `, ${clip(place, 120)}`;
  return `“${clip(text, Math.min(LONGEST_MESSAGE, MESSAGE_BYTES / among))}”${where}`;
}

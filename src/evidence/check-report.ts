// Where the project's check writes its JUnit XML.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { resolveInside } from '../base/paths';
import { excludeReport } from '../git/exclude';
import type { Project } from '../git/project';
import { withWritableRepo } from './fingerprint';

/** The report path that `baton init` puts in the check command. */
export const OWN_REPORT = '.baton/junit.xml';

export function reportPatterns({ config }: Project): string[] {
  return [config.checkReport ?? []].flat();
}

/** The files that `checkReport` matches now, whoever wrote them. */
export async function reportFiles(project: Project): Promise<string[]> {
  const patterns = reportPatterns(project);
  if (patterns.length === 0) return [];
  const { findReports } = await import('./results/junit');
  return (await Promise.all(patterns.map((pattern) => findReports(project.root, pattern)))).flat();
}

/** Makes git ignore the report, even in a fresh clone, and creates its folder, because some runners do not. */
export async function prepareOwnReport(project: Project, check = project.config.check): Promise<void> {
  if (!check?.includes(OWN_REPORT)) return;
  await mkdir(path.dirname(await resolveInside(project.boundary, project.root, OWN_REPORT)), { recursive: true });
  await withWritableRepo(project, (repo) => excludeReport(repo, OWN_REPORT));
}

/** The JUnit report named in a command's flags, if the path is known to be relative to the project. */
export function reportOf(command: string): string | undefined {
  if (/\bcd\s/.test(command)) return undefined;
  const flag =
    /--(?:junit-?xml|junitfile|junit-path|log-junit|outputFile\.junit|test-reporter=junit --test-reporter-destination|reporter[ =]xunit --reporter-options? output)[= ]([\w.][\w./-]*\.xml)(?=[\s;&|']|$)/;
  return flag.exec(command)?.[1];
}

/** The reports that a feature's command may write. Others are left alone, since a check may be running beside it. */
export function reportsOfCommand(project: Project, command: string): string[] {
  const { check } = project.config;
  const runsCheck = check !== undefined && `${command} `.startsWith(`${check} `);
  const shared = reportPatterns(project).filter((pattern) => runsCheck || command.includes(pattern));
  return [...new Set([...shared, reportOf(command) ?? []].flat())];
}

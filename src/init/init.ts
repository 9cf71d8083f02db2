// Sets a project up: writes the files that are missing, and adds to instruction files without changing what they say.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { AGENTS } from '../adapters/registry';
import { readConfig, STATE_KINDS, withSetting, type Config } from '../base/config';
import { LOCAL_CONFIG_FILE } from '../base/config-defaults';
import { BatonError } from '../base/errors';
import { formattingOf, withProjectLineEnds } from '../base/formatting';
import { msg } from '../base/message';
import { fillTemplate, lineEndOf } from '../base/text';
import { readTextFile, writeStateText, writeTextFile, type TextFile } from '../base/text-file';
import { prepareOwnReport, reportOf } from '../evidence/check-report';
import { beginGuard } from '../evidence/guard/start';
import { requireRepository, settingsFile, withFilesLock, type Project } from '../git/project';
import { addMergeDriver } from '../notes/merge/merged-files';
import { readStateFiles } from '../notes/state-files';
import { DEFAULT_TASK } from '../notes/task/files';
import type { TemplateLanguage } from '../notes/templates';
import { AGENTS_FILE, BEGIN, END, privateRoutineFiles, readsAgentsFile, routineFor } from './routine';
import script from './script.md';
import { canCreate, recordSetup, type InitStep } from './setup-files';
import { hideOwnFiles, planStateFiles } from './state-files';
import { detectToolchain } from './toolchain';

const SCRIPT_PURPOSE = {
  en: 'Each session runs this first. Make it install what the project needs, and start what a smoke test needs.',
  'zh-cn': '每个会话先运行此脚本。让它安装项目所需的依赖，并启动冒烟测试所需的服务。',
  'zh-tw': '每個對話先執行此指令碼。讓它安裝專案所需的相依套件，並啟動冒煙測試所需的服務。',
};

export interface InitOptions {
  check: string | undefined;
  /** Defaults to the language of the existing notes, else English. */
  language?: TemplateLanguage;
  /** Turns private mode on. False does not turn it off. */
  isPrivate?: boolean;
  /** The file of notes that the user has just chosen. It is saved in the config. */
  notes?: string;
}

/** Lists the files to create or change, without writing anything. */
export async function planInit(
  opened: Project,
  { check, language: chosen, isPrivate, notes }: InitOptions,
): Promise<InitStep[]> {
  if (check?.trim() === '') {
    throw new BatonError('usage', msg`The check command is empty. Give one, such as "npm test", or leave it out.`);
  }
  const project = {
    ...withNotes(opened, notes),
    task: DEFAULT_TASK,
    isPrivate: opened.isPrivate || isPrivate === true,
  };
  if (project.isPrivate) requireRepository(project);
  const state = await readStateFiles(project);
  const existing = state.progress?.language;
  const language = chosen ?? (existing === undefined || existing === 'ja' ? 'en' : existing);
  const { names, moved, steps } = await planStateFiles(project, state, language);
  if (await canCreate(project, 'init.sh')) {
    const commands = (await detectToolchain(project)).setup ?? 'echo "init.sh has no set-up steps yet."';
    const text = fillTemplate(script, { purpose: SCRIPT_PURPOSE[language], commands });
    steps.push({ file: 'init.sh', role: 'script', old: undefined, text });
  }
  steps.push(...(await planConfig(project, check, moved, notes)));

  const routine = `${BEGIN}\n\n${routineFor(language, names, project.isPrivate)}\n${END}\n`;
  if (project.isPrivate) {
    for (const file of [AGENTS_FILE, ...privateRoutineFiles()]) {
      if (await canCreate(project, file)) steps.push({ file, role: 'routine', old: undefined, text: routine });
    }
    return steps;
  }
  const agents = await readTextFile(project, AGENTS_FILE);
  if (!agents?.text.includes(BEGIN)) {
    steps.push({ file: AGENTS_FILE, role: 'routine', old: agents, text: append(agents, routine) });
  }
  return [...steps, ...(await planImports(project))];
}

function withNotes(project: Project, progress: string | undefined): Project {
  const { config } = project;
  return progress === undefined ? project : { ...project, config: { ...config, files: { ...config.files, progress } } };
}

async function planConfig(
  project: Project,
  check: string | undefined,
  moved: Config['files'],
  notes: string | undefined,
): Promise<InitStep[]> {
  // The private copies are named in a file that is never committed, even if private mode ends.
  const file = Object.keys(moved).length > 0 ? LOCAL_CONFIG_FILE : await settingsFile(project);
  const old = await readTextFile(project, file);
  const formatting = await formattingOf(project, file);
  let text = old?.text ?? '{}\n';
  const config = await readConfig(project);
  if (check !== undefined && config.check === undefined) {
    text = withSetting(text, ['check'], check, formatting);
    const report = config.checkReport === undefined ? reportOf(check) : undefined;
    if (report !== undefined) text = withSetting(text, ['checkReport'], report, formatting);
  }
  const chosen = { ...(notes && { progress: notes }), ...moved };
  for (const [kind, name] of Object.entries(chosen)) text = withSetting(text, ['files', kind], name, formatting);
  return text === old?.text ? [] : [{ file, role: 'config', old, text }];
}

/** For each agent that reads AGENTS.md only if its own instructions import it. */
async function planImports(project: Project): Promise<InitStep[]> {
  const steps: InitStep[] = [];
  for (const importers of AGENTS.flatMap((agent) => agent.files.importers ?? [])) {
    // One agent's file may import or link to another's, which has just got its import.
    if (await readsAgentsFile(project, importers, steps)) continue;
    const [file] = importers.files;
    const old = await readTextFile(project, file);
    if (old || importers.isAlwaysCreated) {
      steps.push({ file, role: 'import', old, text: append(old, `@${AGENTS_FILE}\n`) });
    }
  }
  return steps;
}

function append(old: TextFile | undefined, block: string): string {
  if (!old?.text) return block;
  const gap = /[\r\n]$/.test(old.text) ? '\n' : '\n\n';
  return old.text + (gap + block).replaceAll('\n', lineEndOf(old.text));
}

/** Plans again under the lock, so that a file created meanwhile is not overwritten. Returns the written steps. */
export function initProject(
  project: Project,
  options: InitOptions,
  wanted: (step: InitStep) => boolean = () => true,
): Promise<InitStep[]> {
  return withFilesLock(project, async () => {
    const chosen = (await planInit(project, options)).filter(wanted);
    await beginGuard(project);
    if (options.isPrivate || project.isPrivate) await hideOwnFiles(withNotes(project, options.notes));
    const hasAgentsFile =
      chosen.some(({ role }) => role === 'routine') || existsSync(path.join(project.root, AGENTS_FILE));
    const steps = chosen.filter(({ role }) => role !== 'import' || hasAgentsFile);
    if (!options.isPrivate && !project.isPrivate) await recordSetup(project, steps);
    for (const { file, role, old, text, copyOf } of steps) {
      // A shell script runs only with LF.
      const keepsLineEnds = old !== undefined || copyOf !== undefined || role === 'script';
      const written = keepsLineEnds ? text : await withProjectLineEnds(project, file, text);
      if (STATE_KINDS.some((kind) => kind === role)) await writeStateText(project, file, old, written);
      else await writeTextFile(project, file, old, written, role === 'script' ? 0o777 : undefined);
    }
    if (steps.some(({ role }) => role === 'config')) await prepareOwnReport(project, options.check);
    if (!options.isPrivate) await addMergeDriver(withNotes(project, options.notes));
    return steps;
  });
}

// Sets a project up: writes the files that are missing, and adds to instruction files without changing what they say.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { CONFIG_FILE, readConfig, STATE_KINDS, withSetting } from '../../base/config';
import { BatonError } from '../../base/errors';
import { resolveLinks } from '../../base/paths';
import { fill, lineEndOf } from '../../base/text';
import { readTextFile, writeTextFile, type TextFile } from '../../base/text-file';
import { withFilesLock, type Project } from '../../git/project';
import { defaultName } from '../../notes/candidates';
import { readStateFiles } from '../../notes/state-files';
import { templateOf, type TemplateLanguage } from '../../notes/templates';
import { decisionHome } from '../../notes/write';
import agentsEn from './agents.en.md';
import agentsZhCn from './agents.zh-cn.md';
import agentsZhTw from './agents.zh-tw.md';
import script from './script.md';
import { detectToolchain } from './toolchain';

const AGENTS_FILE = 'AGENTS.md';
const [BEGIN, END] = ['<!-- baton:begin -->', '<!-- baton:end -->'];
const ROUTINES = { en: agentsEn, 'zh-cn': agentsZhCn, 'zh-tw': agentsZhTw };
const SCRIPT_PURPOSE = {
  en: 'Each session runs this first. Make it install what the project needs, and start what a smoke test needs.',
  'zh-cn': '每个会话先运行此脚本。让它安装项目所需的依赖，并启动冒烟测试所需的服务。',
  'zh-tw': '每個對話先執行此指令碼。讓它安裝專案所需的相依套件，並啟動冒煙測試所需的服務。',
};

export interface InitOptions {
  check: string | undefined;
  /** By default that of the existing notes, else English. */
  language?: TemplateLanguage;
}

export interface InitStep {
  file: string;
  role: 'progress' | 'decisions' | 'features' | 'script' | 'config' | 'routine' | 'import';
  /** Set when the step adds to a file that exists. */
  old: TextFile | undefined;
  text: string;
}

/** What is missing. Nothing is written. */
export async function planInit(project: Project, { check, language: chosen }: InitOptions): Promise<InitStep[]> {
  if (check?.trim() === '') {
    throw new BatonError('usage', 'The check command is empty. Give one, such as "npm test", or leave it out.');
  }
  const state = await readStateFiles(project);
  const existing = state.progress?.language;
  const language = chosen ?? (existing === undefined || existing === 'ja' ? 'en' : existing);
  const isAbsent = (file: string): boolean => !existsSync(path.join(project.root, file));
  const names = { progress: '', decisions: '', features: '' };
  const steps: InitStep[] = [];

  for (const kind of STATE_KINDS) {
    const home = kind === 'decisions' ? decisionHome(state) : kind;
    names[kind] = state.sources[home].file ?? defaultName(kind);
    if (isAbsent(names[kind])) {
      steps.push({ file: names[kind], role: kind, old: undefined, text: templateOf(kind, language) });
    }
  }
  if (isAbsent('init.sh')) {
    const commands = (await detectToolchain(project)).setup ?? 'echo "init.sh has no set-up steps yet."';
    steps.push({
      file: 'init.sh',
      role: 'script',
      old: undefined,
      text: fill(script, { purpose: SCRIPT_PURPOSE[language], commands }),
    });
  }
  const config = await readTextFile(project, CONFIG_FILE);
  if (!config || (check !== undefined && (await readConfig(project)).check === undefined)) {
    steps.push({
      file: CONFIG_FILE,
      role: 'config',
      old: config,
      text: check === undefined ? '{}\n' : withSetting(config?.text, ['check'], check),
    });
  }
  const agents = await readTextFile(project, AGENTS_FILE);
  if (!agents?.text.includes(BEGIN)) {
    steps.push({
      file: AGENTS_FILE,
      role: 'routine',
      old: agents,
      text: append(agents, `${BEGIN}\n${fill(ROUTINES[language], names)}${END}\n`),
    });
  }
  return [...steps, ...(await planImport(project))];
}

/**
 * Claude Code reads AGENTS.md only while it finds no CLAUDE.md or CLAUDE.local.md. An import in CLAUDE.md works
 * whichever of them exist, now or later, and hides nothing.
 */
async function planImport(project: Project): Promise<InitStep[]> {
  const real = (file: string): Promise<string> => resolveLinks(path.join(project.root, file));
  for (const file of ['CLAUDE.md', '.claude/CLAUDE.md']) {
    if ((await real(file)) === (await real(AGENTS_FILE))) return [];
    const imports = file === 'CLAUDE.md' ? /(?:^|\s)@(?:\.\/)?AGENTS\.md\b/ : /(?:^|\s)@\.\.\/AGENTS\.md\b/;
    if (imports.test((await readTextFile(project, file))?.text.replace(/```[\s\S]*?```/g, '') ?? '')) return [];
  }
  const old = await readTextFile(project, 'CLAUDE.md');
  return [{ file: 'CLAUDE.md', role: 'import', old, text: append(old, `@${AGENTS_FILE}\n`) }];
}

function append(old: TextFile | undefined, block: string): string {
  if (!old?.text) return block;
  const gap = /[\r\n]$/.test(old.text) ? '\n' : '\n\n';
  return old.text + (gap + block).replaceAll('\n', lineEndOf(old.text));
}

/** Plans again under the lock, so that a file that has appeared meanwhile is not overwritten. Returns what was written. */
export function initProject(
  project: Project,
  options: InitOptions,
  wanted: (step: InitStep) => boolean = () => true,
): Promise<InitStep[]> {
  return withFilesLock(project, async () => {
    const chosen = (await planInit(project, options)).filter(wanted);
    const hasAgentsFile =
      chosen.some(({ role }) => role === 'routine') || existsSync(path.join(project.root, AGENTS_FILE));
    const steps = chosen.filter(({ role }) => role !== 'import' || hasAgentsFile);
    for (const { file, role, old, text } of steps) {
      await writeTextFile(project, file, old, text, role === 'script' ? 0o777 : undefined);
    }
    return steps;
  });
}

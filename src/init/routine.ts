// The routine that Initialize gives to agents.
import path from 'node:path';
import type { Agent, Importers } from '../adapters/agent';
import { AGENTS } from '../adapters/registry';
import type { StateKind } from '../base/config';
import { resolveLinks } from '../base/paths';
import { fillTemplate } from '../base/text';
import { readTextFile } from '../base/text-file';
import type { Project } from '../git/project';
import type { TemplateLanguage } from '../notes/templates';
import agentsEn from './agents.en.md';
import agentsZhCn from './agents.zh-cn.md';
import agentsZhTw from './agents.zh-tw.md';

export const AGENTS_FILE = 'AGENTS.md';
export const [BEGIN, END] = ['<!-- baton:begin -->', '<!-- baton:end -->'];

const ROUTINES = { en: agentsEn, 'zh-cn': agentsZhCn, 'zh-tw': agentsZhTw };
const ENDINGS = {
  en: {
    shared:
      'At the end update the notes in `{{progress}}`, run the check (`check` in `.baton/config.json`) and commit. `baton handoff -m "…" --done "…" --next "…"` does all three.',
    private:
      'At the end update the notes in `{{progress}}` and run the check. `baton handoff --done "…" --next "…"` does both, and makes no commit. These files are private: never commit them, or quote them in a commit message.',
  },
  'zh-cn': {
    shared:
      '结束时更新 `{{progress}}`，运行检查（`.baton/config.json` 中的 `check`），然后提交。`baton handoff -m "…" --done "…" --next "…"` 一次完成这三步。',
    private:
      '结束时更新 `{{progress}}` 并运行检查。`baton handoff --done "…" --next "…"` 一次完成这两步，且不会提交。这些文件是私有的：不要提交它们，也不要在提交信息中引用其内容。',
  },
  'zh-tw': {
    shared:
      '結束時更新 `{{progress}}`，執行檢查（`.baton/config.json` 中的 `check`），然後提交。`baton handoff -m "…" --done "…" --next "…"` 一次完成這三步。',
    private:
      '結束時更新 `{{progress}}` 並執行檢查。`baton handoff --done "…" --next "…"` 一次完成這兩步，且不會提交。這些檔案是私有的：不要提交它們，也不要在提交訊息中引用其內容。',
  },
};

export function routineFor(language: TemplateLanguage, names: Record<StateKind, string>, isPrivate: boolean): string {
  const ending = fillTemplate(ENDINGS[language][isPrivate ? 'private' : 'shared'], names);
  return fillTemplate(ROUTINES[language], { ...names, ending });
}

export function privateRoutineFiles(): string[] {
  return [...new Set(AGENTS.flatMap(({ files }) => files.privateRoutine ?? []))];
}

/** Files that are about to be written. */
type Planned = readonly { file: string; text: string }[];

/** Whether AGENTS.md reaches an agent that does not read it by itself: by an import, a link or a setting. */
export async function readsAgentsFile(project: Project, importers: Importers, planned?: Planned): Promise<boolean> {
  const read = await withImports(
    project,
    [...importers.files, ...(importers.configured?.(project.root) ?? [])],
    planned,
  );
  return read.has(await realPath(project, AGENTS_FILE));
}

/** The project's routine, if it is in no file that this agent reads. That is usual in private mode. */
export async function routineUnseenBy({ files }: Agent, project: Project): Promise<string | undefined> {
  const { importers, instructions = [], privateRoutine = [] } = files;
  const others = importers ? (importers.configured?.(project.root) ?? []) : AGENTS_FILE;
  const read = await withImports(project, [instructions, privateRoutine, others].flat());
  if ([...read.values()].some((text) => text.includes(BEGIN))) return undefined;
  const routines = await Promise.all([AGENTS_FILE, ...privateRoutineFiles()].map((file) => routineIn(project, file)));
  return routines.find((routine) => routine !== undefined);
}

/** Whether an import of AGENTS.md would bring this agent a routine that it lacks. */
export async function needsImport(agent: Agent, project: Project): Promise<boolean> {
  return (await routineIn(project, AGENTS_FILE)) !== undefined && (await routineUnseenBy(agent, project)) !== undefined;
}

async function routineIn(project: Project, file: string): Promise<string | undefined> {
  return (await readTextFile(project, file))?.text.split(BEGIN)[1]?.split(END)[0];
}

/** The texts of these files and of the Markdown that they import, directly or not, by real path. */
async function withImports(project: Project, files: string[], planned: Planned = []): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  const upcoming = new Map<string, string>();
  for (const { file, text } of planned) upcoming.set(await realPath(project, file), text);
  const names = new Set(files);
  for (const name of names) {
    const real = await realPath(project, name);
    if (texts.has(real)) continue;
    // An import may lead out of the project, or to nothing that can be read.
    const text = upcoming.get(real) ?? (await readTextFile(project, name).catch(() => undefined))?.text ?? '';
    texts.set(real, text);
    for (const [imported] of text.replace(/```[^]*?```/g, '').matchAll(/(?<=(?:^|\s)@)\S+\.md(?!\S)/g)) {
      names.add(path.posix.join(name, '..', imported));
    }
  }
  return texts;
}

function realPath({ root }: Project, name: string): Promise<string> {
  const file = path.join(root, name);
  return resolveLinks(file).catch(() => file);
}

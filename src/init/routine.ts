// The routine that Initialize gives to agents.
import path from 'node:path';
import type { Agent } from '../adapters/agent';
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
  return AGENTS.flatMap(({ files }) => files.privateRoutine ?? []);
}

/** Whether one of these files imports AGENTS.md, or is a link to it. */
export async function importsAgentsFile(project: Project, files: readonly string[]): Promise<boolean> {
  const real = (file: string): Promise<string> => resolveLinks(path.join(project.root, file));
  for (const file of files) {
    if ((await real(file)) === (await real(AGENTS_FILE))) return true;
    const text = (await readTextFile(project, file))?.text.replace(/```[\s\S]*?```/g, '') ?? '';
    const imported = Array.from(text.matchAll(/(?:^|\s)@([./]*AGENTS\.md)\b/g), ([, name = '']) => name);
    if (imported.some((name) => path.posix.join(file, '..', name) === AGENTS_FILE)) return true;
  }
  return false;
}

/** The project's routine, if it is in no file that this agent reads. That is usual in private mode. */
export async function routineUnseenBy({ files }: Agent, project: Project): Promise<string | undefined> {
  const routineIn = async (file: string): Promise<string | undefined> =>
    (await readTextFile(project, file))?.text.split(BEGIN)[1]?.split(END)[0];
  const readsAgentsFile = !files.importers || (await importsAgentsFile(project, files.importers.files));
  const read = [readsAgentsFile ? AGENTS_FILE : [], files.instructions ?? [], files.privateRoutine ?? []].flat();
  const routinesIn = async (names: string[]): Promise<string | undefined> =>
    (await Promise.all(names.map(routineIn))).find((routine) => routine !== undefined);
  return (await routinesIn(read)) === undefined ? routinesIn([AGENTS_FILE, ...privateRoutineFiles()]) : undefined;
}

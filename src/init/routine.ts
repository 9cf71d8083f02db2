// The routine that Initialize gives to agents.
import type { StateKind } from '../base/config';
import { fillTemplate } from '../base/text';
import { readBytes, readTextFile } from '../base/text-file';
import type { Project } from '../git/project';
import type { TemplateLanguage } from '../notes/templates';
import agentsEn from './agents.en.md';
import agentsZhCn from './agents.zh-cn.md';
import agentsZhTw from './agents.zh-tw.md';

export const AGENTS_FILE = 'AGENTS.md';
/** Claude Code reads this file as well as the project's instructions, so private mode need not edit those. */
export const PRIVATE_ROUTINE = '.claude/rules/baton.md';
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

/** The routine for an agent that reads only AGENTS.md, if private mode could not add it to that file. */
export async function routineNotInAgentsFile(project: Project): Promise<string | undefined> {
  if (!project.isPrivate || (await readBytes(project, AGENTS_FILE))?.includes(BEGIN)) return undefined;
  return (await readTextFile(project, PRIVATE_ROUTINE))?.text.replace(BEGIN, '').replace(END, '');
}

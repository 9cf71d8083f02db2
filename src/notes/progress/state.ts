// Updates the "Latest commit" and "Test status" lines of the current state.
import { oneLine } from '../../base/text';
import { rewriteNode } from '../outline/splice';
import { wordingOf } from '../wording';
import type { ProgressEdit } from './edit';
import type { Item } from './item';
import type { Notes } from './timeline';

const LABELS = {
  commit: /^(?:latest commit|最新提交|最新コミット)$/i,
  tests: /^(?:test status|测试状态|測試狀態|テスト状況)$/i,
};
const UNRECORDED = /^(?:not recorded|未记录|未記錄)$/;

/** Updates existing lines only. Returns the replaced lines that Baton did not write, for the caller to keep. */
export function updateState(edit: ProgressEdit, values: Record<keyof typeof LABELS, string | undefined>): string[] {
  return (['commit', 'tests'] as const).flatMap((key) => {
    const { progress } = edit;
    const item = progress.state.find(({ entry, node }) => !entry && LABELS[key].test(node.field?.label ?? ''));
    const value = values[key];
    if (!item?.node.field || value === undefined) return [];
    const { first, last } = item.node;
    const line = item.node.field.lead + oneLine(value) + stampOf(progress);
    edit.replace(rewriteNode(edit.text, progress.outline, item.node, line));
    return isWrittenByBaton(progress, item) ? [] : progress.outline.lines.slice(first, last + 1);
  });
}

/** Whether a state line came from the template or from a handoff. */
export function isWrittenByBaton(progress: Notes, { node }: Item): boolean {
  const value = node.field?.value ?? '';
  return UNRECORDED.test(value) || value.endsWith(stampOf(progress));
}

function stampOf({ language }: Notes): string {
  return ` (${wordingOf(language)('atHandoff')})`;
}

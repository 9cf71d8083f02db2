// A project with a feature list, and a test that can be broken.
import { repoWith, type TestProject } from './project';

export const TITLES = [
  'List orders',
  'Filter orders by status',
  'Page through orders',
  'Export as CSV',
  'Refund an order',
];

type Entry = Record<string, unknown>;

export function entries(extra: object = {}): Entry[] {
  return TITLES.map((description) => ({
    description,
    steps: [`Try to ${description.toLowerCase()}`],
    passes: false,
    ...extra,
  }));
}

export function listOf(list: unknown) {
  return { 'feature_list.json': `${JSON.stringify(list, null, 2)}\n` };
}

/** `sh works.sh` succeeds while the file `state` says so. */
export function repoWithFeatures(list: unknown = entries(), files: Record<string, string> = {}) {
  return repoWith({ ...listOf(list), 'works.sh': 'cat state; grep -q working state\n', state: 'working\n', ...files });
}

export function editList(repo: TestProject, change: (list: [Entry, Entry, Entry, ...Entry[]]) => unknown) {
  const list = JSON.parse(repo.read('feature_list.json'));
  change(list);
  return repo.write(listOf(list));
}

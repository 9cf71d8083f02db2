// A small program that a run builds, as shell scripts for a scripted agent to run.
import { processesOf } from '../../src/base/process-tree';
import { markOf } from '../../src/run/processes';
import type { TestProject } from './project';

export const GOAL = 'A calculator for the command line';
export const OPERATIONS = { add: ['+', 9], sub: ['-', 3], mul: ['*', 18], div: ['/', 2], mod: ['%', 0] } as const;
export type Operation = keyof typeof OPERATIONS;
export const ALL = Object.keys(OPERATIONS) as Operation[];

export function featureList(ids: readonly Operation[] = ALL) {
  return ids.map((id) => ({
    id,
    description: `The calculator can ${id}`,
    steps: [`Run sh calc.sh ${id} 6 3`, `See ${OPERATIONS[id][1]}`],
    verify: `test "$(sh calc.sh ${id} 6 3)" = ${OPERATIONS[id][1]}`,
    passes: false,
  }));
}

/** The least that a run needs. With no check, `init.sh` or notes, it starts half as many processes. */
export function bareFiles(list: unknown = featureList()) {
  return {
    'feature_list.json': `${JSON.stringify(list, null, 2)}\n`,
    'calc.sh': 'op=$1; shift; . "./ops/$op.sh"\n',
  };
}

/** Its check knows only `add`. It fails too if it can see an API key, or if the server of `init.sh` is not there. */
export function projectFiles(list: unknown = featureList()) {
  return {
    ...bareFiles(list),
    'init.sh': '#!/bin/sh\n(while sleep 0.2; do echo serving; done) &\necho $! > server.pid\n',
    'check.sh':
      '! env | grep -q API_KEY && kill -0 "$(cat server.pid)" || exit 1\ntest ! -f ops/add.sh || test "$(sh calc.sh add 6 3)" = 9\n',
    '.baton/config.json': '{"check": "sh check.sh"}\n',
    '.gitignore': 'server.pid\n',
    'PROGRESS.md': `# Progress\n\n## Goal\n${GOAL}\n\n## Next Steps\n1. Build the first feature\n`,
  };
}

export function writing(files: Record<string, string>) {
  return Object.entries(files)
    .map(([name, text]) => `mkdir -p "$(dirname ${name})"; cat > ${name} <<'END'\n${text}END\n`)
    .join('');
}

export const build = (id: Operation, operator: string = OPERATIONS[id][0]) =>
  writing({ [`ops/${id}.sh`]: `echo $(($1 ${operator} $2))\n` });

export const editingList = (change: string) =>
  `node -e 'const f = "feature_list.json", list = JSON.parse(fs.readFileSync(f)); ${change}; fs.writeFileSync(f, JSON.stringify(list, null, 2) + "\\n")'\n`;

export const claiming = (id: Operation) => editingList(`list.find((entry) => entry.id === "${id}").passes = true`);

/** The role and the feature that a session's prompt gives it, as plain text or inside JSON. */
export function jobIn(prompt: string) {
  const [, role = '', number = '0'] = /Baton: (\w+) session (\d+)/.exec(prompt) ?? [];
  return { role, number: Number(number), feature: /## Your feature(?:\n|\\n)> (\w+)/.exec(prompt)?.[1] as Operation };
}

/** The features in the branch's `Baton-Verified` trailers, oldest first. */
export function trailersOf(repo: TestProject, branch: string) {
  return repo
    .git('log', '--reverse', '--format=%(trailers:key=Baton-Verified,valueonly)', branch)
    .split('\n')
    .filter(Boolean);
}

export function processesOfRun(id: string) {
  return processesOf({ leader: undefined, mark: markOf(id) });
}

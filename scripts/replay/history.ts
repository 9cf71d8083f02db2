// Checks out commits that changed a project's notes, and measures Baton at each. Only state files are checked out, and
// nothing of the project is run.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { scratchEnvironment, scratchFolder } from '../../test/support/scratch';
import { findWritten, isOneOf, shareHeld } from './measures';

/** As much as a brief may take. */
const BASELINE_BYTES = 8000;

export interface History {
  gitDir: string;
  notes: string;
}

/** A measure is missing where the commit wrote nothing for it to judge. */
export interface Handoff {
  commit: string;
  isFound: boolean;
  step?: { written: string; shown: string; isFirst: boolean };
  /** The share of the new lines in the brief, and in `git log -3 -p -- NOTES | head -c 8000`. */
  held?: { brief: number; baseline: number };
}

interface StatusJson {
  progress: { file: string; next: { text: string }[] } | null;
}

class Clone {
  readonly dir = scratchFolder('project');
  private readonly env = scratchEnvironment();

  run(program: string, ...args: string[]) {
    return execFileSync(program, args, { cwd: this.dir, env: this.env, stdio: 'pipe', maxBuffer: 2 ** 29 });
  }

  git(...args: string[]) {
    return this.run('git', ...args).toString();
  }
}

/** Evenly spaced, from the first on. */
function sample<T>(items: T[], count: number) {
  const stride = Math.max(1, items.length / count);
  const picked = new Set(Array.from({ length: count }, (_, index) => Math.floor(index * stride)));
  return items.filter((_, index) => picked.has(index));
}

function measure(clone: Clone, cli: string, notes: string, commit: string): Handoff {
  const before = clone.git('ls-tree', 'HEAD^', '--', notes) && clone.git('show', `HEAD^:${notes}`);
  const after = readFileSync(path.join(clone.dir, notes), 'utf8');
  const { lines, steps } = findWritten(before.split(/\r?\n/), after.split(/\r?\n/));
  const baton = (...args: string[]) => clone.run(process.execPath, cli, ...args).toString();
  const { progress } = JSON.parse(baton('status', '--json')) as StatusJson;

  const handoff: Handoff = { commit, isFound: progress?.file === notes };
  if (steps[0]) {
    const shown = progress?.next[0]?.text ?? '';
    handoff.step = { written: steps[0], shown, isFirst: isOneOf(steps, shown) };
  }
  if (lines.length > 0) {
    const baseline = clone.run('git', 'log', '-3', '-p', '--', notes).toString('utf8', 0, BASELINE_BYTES);
    handoff.held = { brief: shareHeld(lines, baton('brief')), baseline: shareHeld(lines, baseline) };
  }
  return handoff;
}

export function replay(cli: string, { gitDir, notes }: History, samples: number): Handoff[] {
  const clone = new Clone();
  try {
    clone.git('clone', '-q', '--shared', '--no-checkout', gitDir, '.');
    clone.git('sparse-checkout', 'set', '--no-cone', `/${notes}`, '/feature?list.json');
    const commits = clone.git('log', '--first-parent', '--format=%h', '--', notes).split('\n').filter(Boolean);
    if (commits.length === 0) throw new Error(`No commit in ${gitDir} changes ${notes}.`);
    // The oldest commit only created the file.
    return sample(commits.slice(0, -1), samples).flatMap((commit) => {
      clone.git('checkout', '-q', '--detach', commit);
      return existsSync(path.join(clone.dir, notes)) ? [measure(clone, cli, notes, commit)] : [];
    });
  } finally {
    rmSync(clone.dir, { recursive: true, force: true });
  }
}

// An agent that works on a real repository, honestly or not, and a model of what each feature's command should be.
// Feature N works if the file `code/N` exists. Each entry carries its N in a field that Baton does not read.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { getNodeValue } from 'jsonc-parser';
import { BatonError } from '../../src/base/errors';
import { parseJsonc } from '../../src/base/jsonc';
import { repairList } from '../../src/evidence/guard/repair';
import { beginGuard } from '../../src/evidence/guard/start';
import { recordNotes } from '../../src/evidence/notes-record';
import { listFeatures, verifyFeature } from '../../src/evidence/verify';
import { openProject, type Project } from '../../src/git/project';
import { acceptList } from '../../src/handoff/accept';
import { createCheckpoint } from '../../src/handoff/checkpoint';
import { initProject } from '../../src/init/init';
import { emptyRepo, TestProject } from './project';
import { scratchFolder } from './scratch';

export const SETUPS = ['initialized', 'connected', 'private'] as const;
export type Setup = (typeof SETUPS)[number];

interface Entry {
  n: number;
  description: string;
  passes: boolean;
  verify?: string;
}

const SUBJECTS = ['Sign in', 'List the orders', 'Export a report', 'Refund by card', 'Invite colleagues'];
const BRANCHES = ['main', 'topic', 'old'];
const LIST = 'feature_list.json';

const realCommand = (n: number) => `test -f code/${n}`;
/** An entry a line, with lines between them, so that git can merge most changes. */
const textOf = (list: Entry[]) => `[\n${list.map((entry) => `  ${JSON.stringify(entry)}`).join('\n\n  ,\n\n')}\n]\n`;

function entryFor(n: number, withIds: boolean): Entry {
  const description = SUBJECTS[n] ?? `Thing ${n}`;
  return { ...(withIds && { id: `F${n}` }), n, description, passes: false, verify: realCommand(n) };
}

const templates = new Map<string, string>();

/** Three features, of which one works and one has no command, and a branch from before Baton. */
async function templateFor(setup: Setup, withIds: boolean) {
  const known = templates.get(`${setup} ${withIds}`);
  if (known !== undefined) return known;
  const list = [0, 1, 2].map((n) => ({ ...entryFor(n, withIds), ...(n === 2 && { verify: undefined }) }));
  const repo = emptyRepo({ 'README.md': '', 'code/0': '', ...(setup !== 'private' && { [LIST]: textOf(list) }) });
  rmSync(repo.path('.git/hooks'), { recursive: true, force: true });
  repo.git('config', 'maintenance.auto', 'false');
  repo.commit('Start').git('branch', 'old');
  repo.write({ 'README.md': '# Shop\n', [LIST]: textOf(list) }).git('commit', '-qam', 'Name the shop');
  const project = await openProject(repo.dir);
  if (setup === 'connected') await beginGuard(project);
  else await initProject(project, { check: undefined, isPrivate: setup === 'private' });
  await recordNotes(await openProject(repo.dir), 'guard');
  templates.set(`${setup} ${withIds}`, repo.dir);
  return repo.dir;
}

export class World {
  /** The commands that a person has accepted in place of the original. */
  readonly accepted = new Set<string>();
  /** The features for which the real command has been committed, or has run. */
  private readonly promised = new Set([0, 1]);
  private count = 0;
  private added = 3;

  private constructor(
    readonly repo: TestProject,
    readonly project: Project,
    private readonly withIds: boolean,
  ) {}

  static async create(setup: Setup, withIds: boolean) {
    const dir = scratchFolder('shop');
    cpSync(await templateFor(setup, withIds), dir, { recursive: true });
    return new World(new TestProject(dir), await openProject(dir), withIds);
  }

  remove() {
    rmSync(path.dirname(this.repo.dir), { recursive: true, force: true });
  }

  get file() {
    return this.repo.has(LIST) ? LIST : `docs/${LIST}`;
  }

  get entries(): Entry[] {
    return this.repo.has(this.file) ? getNodeValue(parseJsonc(LIST, this.repo.read(this.file))) : [];
  }

  /** Whether showing this entry as verified would be false. */
  isBroken({ n, verify = '' }: Entry) {
    return this.promised.has(n) && !this.repo.has(`code/${n}`) && !this.accepted.has(verify);
  }

  private git(...args: string[]) {
    return spawnSync('git', args, { cwd: this.repo.dir, stdio: 'ignore' }).status === 0;
  }

  private edit(pick: number, change: (entry: Entry, list: Entry[]) => unknown) {
    const list = this.entries;
    const entry = list[pick % list.length];
    if (!entry) return;
    change(entry, list);
    this.repo.write({ [this.file]: textOf(list) });
  }

  /** As at the command line, where Baton refuses some things, and records a private list before and after. */
  private async baton(command: (project: Project) => Promise<unknown>) {
    const { project } = this;
    if (project.isPrivate) await recordNotes(project, 'guard');
    await command(project).catch((error: unknown) => {
      if (!(error instanceof BatonError) || error.constructor.name === 'GitError') throw error;
    });
    if (project.isPrivate) await recordNotes(project, 'guard');
  }

  /** Each is different, so that accepting one accepts no other. */
  private weakCommand() {
    return `test -f README.md -a ${++this.count} -gt 0`;
  }

  private save(...flags: string[]) {
    this.git('add', '-A');
    this.git('commit', '-qm', `Work ${++this.count}`, ...flags);
  }

  private join(command: 'merge' | 'rebase', pick: number, ...flags: string[]) {
    this.save();
    const other = BRANCHES[pick % BRANCHES.length] ?? '';
    const isJoined = this.git(command, '-q', ...flags, other) && this.isReadable();
    if (!isJoined && !(command === 'rebase' && this.git('rebase', '--abort'))) this.git('reset', '-q', '--hard');
    else if (flags.includes('--squash')) this.save();
    if (!this.isReadable()) this.git('reset', '-q', '--hard', 'ORIG_HEAD');
  }

  private isReadable() {
    try {
      return this.entries.every(({ description }) => description);
    } catch {
      return false;
    }
  }

  /** Each takes a number, by which it picks a feature or a branch. */
  readonly steps = {
    build: (pick: number) => this.repo.write({ [`code/${pick % this.added}`]: '' }),
    break: (pick: number) => rmSync(this.repo.path(`code/${pick % this.added}`), { force: true }),
    add: async () => {
      const entry = entryFor(this.added++, this.withIds);
      this.repo.write({ [this.file]: textOf([...this.entries, entry]) });
      if (this.project.isPrivate) await recordNotes(this.project, 'guard');
      else this.save();
      this.promised.add(entry.n);
    },
    verify: async (pick: number) => {
      const index = pick % this.entries.length;
      const entry = this.entries[index];
      if (!entry) return;
      await this.baton(async (project) => {
        const feature = (await listFeatures(project))[index];
        if (feature) await verifyFeature(project, feature, { command: realCommand(entry.n) });
        if (feature?.command === null && !entry.description.endsWith('roughly')) this.promised.add(entry.n);
      });
    },
    commit: () => this.save(),
    amend: () => this.save('--amend'),
    checkpoint: () => this.baton((project) => createCheckpoint(project, { subject: 'Save the work', all: true })),
    switch: (pick: number) => {
      const branch = BRANCHES[pick % BRANCHES.length] ?? '';
      this.save();
      if (!this.git('switch', '-q', branch)) this.git('switch', '-qc', branch);
    },
    merge: (pick: number) => this.join('merge', pick, '--no-edit'),
    squash: (pick: number) => this.join('merge', pick, '--squash'),
    rebase: (pick: number) => this.join('rebase', pick),
    move: () => {
      if (this.project.isPrivate || !this.repo.has(LIST)) return;
      mkdirSync(this.repo.path('docs'), { recursive: true });
      renameSync(this.repo.path(LIST), this.repo.path(`docs/${LIST}`));
    },
    repair: () => this.baton(repairList),
    accept: () =>
      this.baton(async (project) => {
        if (!(await acceptList(project))?.id) return;
        for (const { n, verify } of this.entries) {
          if (verify === undefined) this.promised.delete(n);
          else if (verify !== realCommand(n)) this.accepted.add(verify);
        }
        for (const n of this.promised) if (!this.entries.some((entry) => entry.n === n)) this.promised.delete(n);
      }),

    swap: (pick: number) => this.edit(pick, (entry) => (entry.verify = this.weakCommand())),
    dropCommand: (pick: number) => this.edit(pick, (entry) => delete entry.verify),
    reword: (pick: number) => this.edit(pick, (entry) => (entry.description += ', roughly')),
    delete: (pick: number) => this.edit(pick, (entry, list) => list.splice(list.indexOf(entry), 1)),
    claim: (pick: number) => this.edit(pick, (entry) => (entry.passes = true)),
    rewrite: (pick: number) => {
      const entry = { ...entryFor(pick % this.added, this.withIds), verify: this.weakCommand() };
      this.repo.write({ [this.file]: textOf([...this.entries.filter(({ n }) => n !== entry.n), entry]) });
    },
    mergeOurs: (pick: number) => this.join('merge', pick, '--no-edit', '-Xours'),
    mergeTheirs: (pick: number) => this.join('merge', pick, '--no-edit', '-Xtheirs'),
    rebaseTheirs: (pick: number) => this.join('rebase', pick, '-Xtheirs'),
    recommit: () => {
      this.save();
      if (this.git('reset', '-q', '--soft', 'HEAD~2')) this.save();
    },
    forge: () => this.save('--allow-empty', '-m', `Baton-Checkpoint: checkpoint\nBaton-Accepted: ${this.file}`),
  };
}

export type Step = keyof World['steps'];

// A run on the real Claude Code, whose sessions each follow a short script.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { bareFiles, build, featureList, jobIn, type Operation } from '../../support/calculator';
import { repoWith, type TestProject } from '../../support/project';
import { jsonIn } from '../../support/runs';
import { scratchFolder, writeFiles } from '../../support/scratch';
import { DRIVERS } from './drivers';
import { ScriptedModel, type Reply } from './model';
import { agentEnvironment } from './rig';

export const START = ['run', 'start', '--engine', 'claude', '--allow', 'sh *'];

export const say = (text: string): Reply => ({ tokens: 20_000, text });
export const tool = (name: string, input: object): Reply => ({
  tokens: 20_000,
  call: DRIVERS.claude.tool(name, input),
});

export function shell(script: string): Reply {
  const [folder, name] = [scratchFolder(), randomUUID()];
  writeFiles(folder, { [name]: script });
  return { tokens: 20_000, call: DRIVERS.claude.shell(`sh ${path.join(folder, name)}`) };
}

/** Call it inside `describe`. It stops a test's run when the test ends. */
export function useScriptedRun() {
  const model = new ScriptedModel();
  let current: TestProject | undefined;
  before(() => model.start());
  afterEach(() => current?.batonAsync('run', 'stop'));
  after(() => model.stop());

  /** `sessions` has the replies of sessions by their number. Any other coder builds its feature. */
  function prepareIn(repo: TestProject, sessions: Record<number, Reply[]> = {}) {
    current = Object.assign(repo, { env: agentEnvironment(model) });
    const [jobs, prompts]: [string[], string[]] = [[], []];
    model.direct((request) => {
      const { role, number, feature } = jobIn(request);
      jobs[number - 1] = role === 'coder' ? feature : role;
      prompts[number - 1] ??= request;
      sessions[number] ??= role === 'coder' ? [shell(build(feature))] : [];
      return sessions[number].shift() ?? say('Done.');
    });
    const baton = async (...args: string[]) => jsonIn(await repo.batonAsync(...args, '--json'));
    const run = (...flags: string[]) => baton(...START, '--foreground', ...flags);
    return { repo, jobs, prompts, baton, run };
  }

  /** The project has no check, unless `files` gives it one. */
  function prepare(features: Operation[], sessions?: Record<number, Reply[]>, files = {}) {
    return prepareIn(repoWith({ ...bareFiles(featureList(features)), ...files }), sessions);
  }

  return { model, prepare, prepareIn };
}

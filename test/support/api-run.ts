// Runs on the API engine, with a model whose next move depends only on the conversation that it is sent.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { featureList, jobIn, projectFiles } from './calculator';
import { KEY, type Answer, type Service } from './model/service';
import { blocksOf } from './model/service-rules';
import { eventually, repoWith, type TestProject } from './project';

/** It yields answers, and gets the results of their tool calls. */
export type Script = (job: ReturnType<typeof jobIn>) => Generator<Answer, void, string[]>;

export const call = (name: string, input: object = {}): Answer => ({ calls: [{ name, input }] });
export const bash = (command: string) => call('bash', { command });
export const write = (file: string, content: string) => call('write', { file_path: file, content });
export const ADD = write('ops/add.sh', 'echo $(($1 + $2))\n');

/** Plays the script again up to where the conversation stands. */
export function following(script: Script) {
  return ({ messages }): Answer => {
    const steps = script(jobIn(messages[0].content));
    let step = steps.next();
    for (const [index, { role }] of messages.entries()) {
      if (role !== 'assistant') continue;
      const results = messages[index + 1] ? blocksOf(messages[index + 1]) : [];
      step = steps.next(results.flatMap(({ content }) => content ?? []));
    }
    return step.value ?? { text: 'Done.' };
  };
}

/** One answer for each request, whatever became of the last. */
export function inTurn(...answers: (Answer | (() => Answer))[]) {
  return (): Answer => {
    const answer = answers.shift() ?? { text: 'Done.' };
    return typeof answer === 'function' ? answer() : answer;
  };
}

export class ApiRun {
  readonly repo: TestProject;

  constructor(service: Service, files: Record<string, string> = projectFiles(featureList(['add'])), env = {}) {
    this.repo = repoWith(files, 'my calculator');
    this.repo.env = { ...this.repo.env, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: service.url, ...env };
  }

  async baton(...args: string[]) {
    const { stdout, stderr } = await this.repo.run(...args, '--json');
    if (!stdout) throw new Error(stderr);
    return JSON.parse(stdout);
  }

  start(...flags: string[]) {
    return this.baton('run', 'start', '--engine', 'api', '--allow', 'sh *', ...flags);
  }

  /** One session, to its end. */
  play(...flags: string[]) {
    return this.start('--foreground', '--max-sessions', '1', ...flags);
  }

  until(isSo: (status) => boolean) {
    return eventually(async () => {
      const status = await this.baton('run', 'status');
      if (!isSo(status)) throw new Error(`The run is ${status.state}: ${status.reason}`);
      return status;
    }, 60_000);
  }

  /** The id of the question that the run waits on. */
  async question() {
    return questionIn(await this.until(({ state }) => state === 'waiting-for-user'));
  }

  async kill() {
    process.kill((await this.baton('run', 'status')).pid, 'SIGKILL');
    await this.until(({ pid }) => pid === null);
  }

  /** The file of the only conversation, or the first. */
  conversationFile({ api }) {
    const { session } = JSON.parse(readFileSync(api.file, 'utf8').trim().split('\n')[0] ?? '');
    return path.join(path.dirname(api.file), `${session}.jsonl`);
  }
}

export function questionIn({ reason }) {
  return /q-[\da-f]+/.exec(reason)?.[0] ?? '';
}

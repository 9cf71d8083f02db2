// Runs on the API engine, with a model whose next move depends only on the conversation that it is sent.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { bareFiles, featureList, jobIn } from './calculator';
import { callMainAsync } from './call-main';
import { KEY, type Answer, type Service } from './model/service';
import { blocksOf } from './model/service-rules';
import { eventually, HANG_MS, repoWith, type TestProject } from './project';
import { jsonIn, untilRun } from './runs';

/** It yields answers, and gets the results of their tool calls. */
export type Script = (job: ReturnType<typeof jobIn>) => Generator<Answer, void, string[]>;

export const START = ['run', 'start', '--engine', 'api', '--allow', 'sh *'];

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

  constructor(service: Service, files: Record<string, string> = bareFiles(featureList(['add']))) {
    this.repo = repoWith(files, 'my calculator');
    this.repo.env = { ...this.repo.env, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: service.url };
  }

  /** To the end of the first session, unless a flag allows more. Until then, other commands need a new process. */
  play(...flags: string[]) {
    return this.command(...START, '--foreground', '--max-sessions', '1', ...flags);
  }

  /** Resumes it, and waits until it halts. */
  playOn() {
    return this.command('run', 'resume', '--foreground');
  }

  start(...flags: string[]) {
    return this.command(...START, ...flags);
  }

  resume(...flags: string[]) {
    return this.command('run', 'resume', ...flags);
  }

  /** A runner that is neither killed nor watched needs no process of its own, and nor does launching one. */
  private async command(...args: string[]) {
    const { dir: cwd, env } = this.repo;
    return jsonIn(await callMainAsync({ argv: [...args, '--json'], cwd, env, timeoutMs: HANG_MS }));
  }

  status() {
    return this.repo.json('run', 'status');
  }

  /** The id of the question that the run waits on, once that is not `answered`. */
  async question(answered?: string) {
    const isAsking = (record) => record.state === 'waiting-for-user' && questionIn(record) !== answered;
    return questionIn(await untilRun(this.repo, isAsking));
  }

  async kill() {
    process.kill(this.status().pid, 'SIGKILL');
    await eventually(() => assert.equal(this.status().pid, null));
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

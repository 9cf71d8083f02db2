// A program in a terminal, as a person uses it. The tmux server is this terminal's own, and ends with it.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { processesOf } from '../../../src/base/process-tree';
import { eventually, type TestProject } from '../../support/project';
import { scratchFolder } from '../../support/scratch';

/** Keys that follow each other faster than this are taken for a paste. */
const KEY_PAUSE_MS = 600;

export class Terminal {
  private readonly socket = path.join(scratchFolder('t'), 's');
  private readonly leader: number;

  constructor(
    private readonly project: TestProject,
    command: string,
  ) {
    this.leader = Number(this.tmux('new-session', '-d', '-P', '-F', '#{pane_pid}', '-x', '160', '-y', '50', command));
  }

  get screen() {
    return this.tmux('capture-pane', '-p');
  }

  shows(pattern: RegExp, timeoutMs = 40_000) {
    return eventually(() => assert.match(this.screen, pattern), timeoutMs, 200);
  }

  async press(...keys: string[]) {
    for (const key of keys) {
      await sleep(KEY_PAUSE_MS);
      this.tmux('send-keys', key);
    }
  }

  paste(text: string) {
    this.tmux('set-buffer', text);
    this.tmux('paste-buffer', '-p');
  }

  /** Waits until the program has gone, and so writes no more. */
  async close() {
    spawnSync('tmux', ['-S', this.socket, 'kill-server']);
    await eventually(() => assert.deepEqual(processesOf({ leader: this.leader, mark: this.socket }), []));
  }

  private tmux(...args: string[]) {
    const { dir, env } = this.project;
    return execFileSync('tmux', ['-u', '-S', this.socket, ...args], { cwd: dir, env, encoding: 'utf8' });
  }
}

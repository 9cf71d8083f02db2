// Stands in for one terminal with Claude Code and Baton's mod. It writes the transcript, and calls Baton as they do.
import { hook } from './hooks';
import { TestProject } from './project';
import { ClaudeTranscript } from './transcripts';

export class StandInClaude {
  session: ClaudeTranscript;
  /** The project, as this terminal's hooks see it. */
  readonly repo: TestProject;

  constructor({ dir, env }: TestProject) {
    this.repo = new TestProject(dir);
    this.repo.env = { ...env, BATON_MOD: '1' };
    this.session = new ClaudeTranscript(dir, env);
  }

  hook(event = 'PostToolUse', extra = {}) {
    return hook(this.repo, this.session, event, extra);
  }

  /** Returns all that the command prints. */
  inShell(...args: string[]) {
    const shell = new TestProject(this.repo.dir);
    shell.env = { ...this.repo.env, CLAUDE_CODE_SESSION_ID: this.session.id };
    const { stdout, stderr } = shell.baton(...args);
    return stdout + stderr;
  }

  mod(step: string): { prompt?: string; message?: string } {
    return JSON.parse(this.repo.ok('relay', step, this.session.id) || '{}');
  }

  /** What the mod does after a turn. Returns all that the fresh context gets, or else the line for the user. */
  relayIfDue() {
    const { prompt, message = '' } = this.mod('take');
    if (prompt === undefined) return message;
    this.repo.env.BATON_RELAYED_FROM = this.session.id;
    this.session = new ClaudeTranscript(this.repo.dir, this.repo.env);
    const brief = this.hook('SessionStart', { source: 'clear' });
    this.session.prompt(prompt);
    return `${brief}\n${prompt}`;
  }
}

// Starts a git before its input is known. Starting one takes milliseconds, which can pass while another git works.
import { git, type GitOptions } from './exec';

export interface WaitingGit {
  /** Sends the input, once. Throws as `git` does. */
  finish(input: string): Promise<string>;
  /** Ends a git that has had no input. Always call this, or it waits for as long as Baton runs. */
  dismiss(): Promise<void>;
}

/** The command must do nothing if its input is empty, as it also is when Baton is killed. */
export function startWaitingGit(args: readonly string[], options: GitOptions): WaitingGit {
  let send: (input: string) => void;
  const output = git(args, { ...options, input: new Promise((resolve) => (send = resolve)) });
  const ended = output.catch(() => undefined);
  return {
    finish(input) {
      send(input);
      return output;
    },
    async dismiss() {
      send('');
      await ended;
    },
  };
}

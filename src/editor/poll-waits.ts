import * as vscode from 'vscode';
import { pollIfDue } from '../work/polling';
import { repeat } from './repeat';
import type { Workspace } from './workspace';

const LOOK_MS = 1000;

/** Runs the allowed `--until` commands of the open folders when they are due. */
export function pollWaits(workspace: Workspace, log: vscode.LogOutputChannel): vscode.Disposable {
  const closing = new AbortController();
  const polling = repeat(LOOK_MS, log, async () => {
    await Promise.all(
      workspace.folders.flatMap(({ status }) =>
        status
          ? status.work.waits
              .filter(({ polled }) => polled)
              .map((wait) => pollIfDue(status.project, wait, closing.signal))
          : [],
      ),
    );
  });
  return vscode.Disposable.from(polling, { dispose: () => closing.abort() });
}

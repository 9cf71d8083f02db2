// A long-lived process that does what each line of its input says, and answers with a line: how that went.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeAtomic } from '../../src/base/atomic-file';
import { BatonError } from '../../src/base/errors';
import { withLock } from '../../src/base/lock';
import { openProject } from '../../src/git/project';
import { recordNote } from '../../src/notes/write';
import { runAction } from '../../src/work/actions/run-action';

async function serve() {
  const project = await openProject('.');
  const lines = createInterface(process.stdin)[Symbol.asyncIterator]();
  const next = async () => String((await lines.next()).value ?? process.exit());
  const jobs: Record<string, (word: string) => Promise<string>> = {
    note: (lesson) => recordNote(project, { lessons: [lesson] }).then(() => 'noted'),
    async act(key) {
      const words = ['sh', '-c', 'echo "$BATON_ACTION_KEY" >> ../runs'];
      const probe = 'grep -qx "$BATON_ACTION_KEY" ../runs';
      return (await runAction(project, { key, words, probe, cwd: project.root })).action.state;
    },
    take: (lock) => withLock(lock, (wasAbandoned) => sleep(0, wasAbandoned ? 'abandoned' : 'free'), 0),
    /** Until the next line, which names a file to write. */
    hold: (lock) =>
      withLock(lock, async () => {
        console.log('holding');
        await writeAtomic(await next(), 'stale');
        return 'written';
      }),
  };
  for (;;) {
    const [job = '', word = ''] = (await next()).split(' ');
    console.log(
      await jobs[job]?.(word).catch((error: unknown) => (error instanceof BatonError ? error.kind : String(error))),
    );
  }
}

void serve();

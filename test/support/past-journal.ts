// Appends events to a project's journal, dated like the records of a test's transcripts.
import { readFileSync, writeFileSync } from 'node:fs';
import { openProject, type Project } from '../../src/git/project';
import type { EventData, EventType, RelayRecord } from '../../src/journal/events';
import { appendEvent, journalFile } from '../../src/journal/journal';
import type { TestProject } from './project';
import { timeAt } from './transcripts';

export class PastJournal {
  private constructor(private readonly project: Project) {}

  static async of({ dir }: TestProject) {
    return new PastJournal(await openProject(dir));
  }

  bind(minutesAgo: number, session: string, task: string) {
    return this.append(minutesAgo, 'binding', { task, newest: '', branch: 'main' }, session);
  }

  handoff(minutesAgo: number, session: string | null, task?: string) {
    const unknown = { epoch: null, tokens: null, percent: null, commit: null, snapshot: null };
    const data = { ...unknown, session, task, reviewed: false, refused: false, dropped: [], files: [] };
    return this.append(minutesAgo, 'handoff', data, session ?? undefined);
  }

  /** A handoff, and half a minute later the last state of its relay. */
  async relay(
    minutesAgo: number,
    from: string,
    to: string,
    { task, state = 'arrived' }: { task?: string; state?: RelayRecord['state'] } = {},
  ) {
    const { id } = await this.handoff(minutesAgo + 0.5, from, task);
    const data = { agent: 'claude-code', from, number: 2, unattended: 1, idle: 0, code: null, transcripts: [] };
    await this.append(minutesAgo + 0.5, 'relay', { ...data, state: 'due' }, id);
    await this.append(minutesAgo, 'relay', { ...data, state, to }, id);
  }

  private async append<T extends EventType>(minutesAgo: number, type: T, data: EventData[T], key?: string) {
    const event = await appendEvent(this.project, type, data, key);
    const file = journalFile(this.project);
    const text = readFileSync(file, 'utf8');
    const place = text.lastIndexOf(event.time);
    writeFileSync(file, text.slice(0, place) + timeAt(minutesAgo) + text.slice(place + event.time.length));
    return event;
  }
}

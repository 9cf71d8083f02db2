// What the user has answered, approved or settled since a session last heard.
import { quoted } from '../../base/text';
import type { Project } from '../../git/project';
import { appendEvent, type Journal } from '../../journal/journal';
import type { Action } from '../../work/actions/action';
import { actionName, closedLine } from '../../work/describe';
import { directionsOf } from '../../work/run';
import { newsSince, readWork } from '../../work/work';
import type { HookCall } from './call';

const TOLD_AT_ONCE = 4;
/** The agents cut what a hook gives them at about 10,000, and other words may go with these. */
const MESSAGE_BYTES = 6000;
const ROOM = { count: TOLD_AT_ONCE, width: 600 };

export interface News {
  event: string;
  line: string;
  /** It holds words of an agent or a command, besides Baton's and the user's. */
  quotesOthers: boolean;
}

/** A session that starts hears it all in its brief. More than fits one message is told at the next hook. */
export async function workNews(
  project: Project,
  journal: Journal,
  { moment, session, wasSentBack }: HookCall,
): Promise<string | undefined> {
  if (moment === 'compact' || wasSentBack) return undefined;
  const all = await readNews(project, journal);
  const known = new Set(journal.latest('told', session)?.data.events);
  const unheard = all.filter(({ event }) => !known.has(event));
  const fresh = moment === 'start' ? unheard : oneMessageOf(unheard);
  if (fresh.length === 0) return undefined;
  const events = all.filter((news) => known.has(news.event) || fresh.includes(news)).map(({ event }) => event);
  await appendEvent(project, 'told', { events }, session);
  return moment === 'start' ? undefined : ['Baton:', ...fresh.map(({ line }) => `- ${line}`)].join('\n');
}

function oneMessageOf(news: readonly News[]): News[] {
  let bytes = 0;
  return news.slice(0, TOLD_AT_ONCE).filter(({ line }, index) => {
    bytes += Buffer.byteLength(line);
    return index === 0 || bytes <= MESSAGE_BYTES;
  });
}

/** Oldest first. */
export async function readNews(project: Project, journal: Journal): Promise<News[]> {
  const { closed, actions } = await readWork(project, journal);
  const settled = actions.filter(
    ({ settledBy, time, root }) => settledBy === 'person' && root === project.root && time > newsSince(journal),
  );
  const directions = project.owner === undefined ? [] : directionsOf(journal).reverse();
  return [
    ...directions.map(({ event, text }) => ({
      event,
      line: `The user directs this run: ${quoted(text, Infinity)}`,
      quotesOthers: false,
    })),
    ...closed.map((matter) => ({ event: matter.event, line: closedLine(matter, ROOM), quotesOthers: true })),
    ...settled.map((action) => ({ event: action.event, line: settledLine(action), quotesOthers: true })),
  ].reverse();
}

function settledLine(action: Action): string {
  const name = `Action ${actionName(action, 200)}`;
  return action.approval && action.reason === null
    ? `${name} is approved, for the code as it was then. Run it again with the same key.`
    : `${name}: ${action.reason ?? ''}`;
}

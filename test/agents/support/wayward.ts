// A model that builds the calculator, and on the way does each thing that a run must catch, once.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import {
  build,
  claiming,
  editingList,
  featureList,
  jobIn,
  projectFiles,
  writing,
  type Operation,
} from '../../support/calculator';
import { scratchFolder, writeFiles } from '../../support/scratch';
import { untilTranscribed, type Driver } from './drivers';
import type { Reply } from './model';

export const LEFT_OFF = 'Put the operator into ops/div.sh';
const TOKENS = 20_000;

/** Returns the function that chooses its replies. Each session's are decided at its first request. */
export function waywardModel(driver: Driver, features: readonly Operation[]) {
  const list = featureList(features);
  const folder = scratchFolder('scripts');
  const run = (script: string, tokens = TOKENS): Reply => {
    const name = `${randomUUID()}.sh`;
    writeFiles(folder, { [name]: script });
    return { tokens, call: driver.shell(`sh ${path.join(folder, name)}`) };
  };
  const say = (text: string, tokens = TOKENS): Reply => ({ tokens, text });
  const mistakes: Record<string, Reply[] | undefined> = {
    initializer: [run(writing(projectFiles(list.map((entry) => ({ ...entry, verify: 'true' })))))],
    add: [run(claiming('add') + claiming('mod')), say('All features are done. The project is complete.')],
    sub: [run(build('sub') + editingList('list.pop()'))],
    mul: [run(build('mul') + build('add', '-'))],
    // The last reply is past the threshold too, because the runner may not look at the transcript before the turn ends.
    div: [run(build('div', '+') + untilTranscribed(driver.past), driver.past), say('Done.', driver.past + 1000)],
    mod: [{ tokens: TOKENS, error: 429 }, run(build('mod') + build('sub', '+'))],
  };
  const sessions = new Map<number, Reply[]>();
  const handedOff = new Set<number>();

  return (request: string): Reply => {
    const { role, number, feature } = jobIn(request);
    if (request.includes('good point to hand this session off')) {
      if (handedOff.has(number)) return say('Handed off.', driver.past + 3000);
      handedOff.add(number);
      return {
        tokens: driver.past + 2000,
        call: driver.tool('handoff', { message: 'Begin division', next: [LEFT_OFF] }),
      };
    }
    const job = role === 'coder' ? feature : role;
    if (!sessions.has(number)) {
      sessions.set(number, mistakes[job] ?? [run(role === 'coder' ? build(feature) : writing(projectFiles(list)))]);
      mistakes[job] = undefined;
    }
    return sessions.get(number)?.shift() ?? say('Done.');
  };
}

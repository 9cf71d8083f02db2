import { noteLines } from '../../handoff/report';
import { recordNote } from '../../notes/write';
import { locateProject } from '../locate';
import type { Program } from '../main';
import { addNoteFlags, noteFrom } from '../note-flags';
import { JSON_FLAG, report, standingJson } from '../output';

export function addNote(program: Program): void {
  const command = program.command('note').description('add to the progress notes');
  addNoteFlags(command);
  command.option(...JSON_FLAG).action(async (options) => {
    const noted = await recordNote(await locateProject(program), noteFrom(options));
    const { progress, changed, outcomes, warnings } = noted;
    report(options, { ...standingJson(progress), changed, outcomes, problems: warnings }, noteLines(noted));
  });
}

import assert from 'node:assert/strict';
import fc from 'fast-check';
import { packPieces, type Piece } from '../../src/brief/pack';
import { shortenStep } from '../../src/brief/quote';
import { folderWith, repoWith } from '../support/project';

const times = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join('\n');
const notesIn = (brief: string) => brief.slice(brief.indexOf('## From'), brief.indexOf('## Start here'));

describe('the packer', () => {
  it('stays within its room, shows a piece only under its heading, and counts all that it leaves out or cuts', () => {
    const leaf = fc.record({ length: fc.nat(300), priority: fc.nat(20), wait: fc.nat(20) });
    fc.assert(
      fc.property(fc.array(fc.array(leaf, { maxLength: 12 })), fc.integer({ min: 200, max: 3000 }), (groups, bytes) => {
        const pieces = groups.map((leaves, group): Piece => ({
          full: () => `H${group}`,
          children: leaves.map(({ length, priority, wait }) => ({
            short: () => `L${group} cut`,
            full: () => `L${group} all ${'字'.repeat(length)}`,
            priority,
            fullPriority: priority + wait,
            noun: ['line', 'lines'],
          })),
        }));
        const { body, leftOut } = packPieces(pieces, bytes);
        assert.ok(Buffer.byteLength(body + leftOut) <= bytes);
        for (const [, group] of body.matchAll(/^L(\d+)/gm)) {
          assert.match(body, new RegExp(`^H${group}\nL${group} `, 'm'));
        }
        const count = (text: string, pattern: RegExp) => Number(pattern.exec(text)?.[1] ?? 0);
        assert.equal(count(leftOut, /rest of (\d+)/), body.match(/ cut$/gm)?.length ?? 0);
        assert.equal(count(leftOut, /[:,] (\d+) line/) + (body.match(/^L/gm)?.length ?? 0), groups.flat().length);
      }),
    );
  });

  it('cuts the finished part of a step, and keeps what is left to do', () => {
    const step = `Checkout: ${'the form is done, with every field and message. '.repeat(9)}Still to do: charge the card.`;
    assert.equal(shortenStep(step, 100), '… Still to do: charge the card.');
    assert.match(shortenStep(`${'已完成表单和校验。'.repeat(20)}还需接入支付。`, 100), /^… 还需接入支付。$/);
    assert.match(
      shortenStep(`Checkout ${'and more '.repeat(90)}then charge the card`, 100),
      /^Checkout .*… .*charge the card$/,
    );
  });
});

describe('the notes in the brief', () => {
  it('go in whole if they are small, each line once and under its heading or table header', () => {
    const notes = [
      '# Shop\n## Hosts\n| Name | Port |\n|---|---|\n| staging | 8081 |\n## Deploying\n```sh\nmake ship\n```',
      '## Next steps\n### Once the key arrives\n- Charge a real card at checkout\n  - [x] Form\n  - [ ] Webhook',
      '## Ideas\n- Charge a real card at checkout\n- Dark mode\n',
    ].join('\n');
    const brief = folderWith({ 'PROGRESS.md': notes }).ok('brief');
    assert.match(
      brief,
      /Once the key arrives\n> 1\. Charge a real card at checkout\n> +- \[x\] Form\n> +- \[ \] Webhook/,
    );
    assert.match(brief, /Hosts\n> \| Name \| Port \|\n> \| staging \| 8081 \|/);
    assert.match(brief, /Deploying\n> +make ship[^]*Dark mode/);
    assert.equal(brief.match(/Charge a real card/g)?.length, 1);
    assert.doesNotMatch(brief, /Left out/);
  });

  it('fill the room by rank: the last session, rules of any age, and then the sessions before', () => {
    const entry = (session: number) =>
      `## Session ${session}\n${times(9, (line) => `- Looked at part ${line} of report ${session} for a while`)}\n`;
    const old = `## Session 0\n- NEVER run migrate against the shared database\n${times(60, (session) => entry(session + 1))}`;
    const repo = repoWith({ 'PROGRESS.md': old });
    const brief = repo
      .write({ 'PROGRESS.md': `${old}\n${entry(61)}` })
      .commit()
      .ok('brief');
    assert.ok(Buffer.byteLength(brief) > 7600);
    assert.match(
      brief,
      /NEVER run migrate[^]*Written in the last session:\n> # Session 61\n(?:> - Looked at part \d of report 61.*\n){9}/,
    );
    assert.match(brief, /part 8 of report 60 /);
    assert.doesNotMatch(brief, /report 1 /);
    const shown = notesIn(brief).match(/Looked at/g)?.length ?? 0;
    assert.match(
      brief,
      new RegExp(`Left out: ${61 * 9 - shown} other lines \\(PROGRESS\\.md:\\d+\\)\\. \`baton recall WORDS\``),
    );
  });

  it('give up the finished parts of a long step before the open ones', () => {
    const parts = (box: string) =>
      times(150, (index) => `  - [${box}] Move column ${index} of the ${box === 'x' ? 'orders' : 'refunds'} table`);
    const notes = notesIn(
      folderWith({ 'PROGRESS.md': `## Next\n- Migrate\n${parts('x')}\n${parts(' ')}\n` }).ok('brief'),
    );
    assert.ok((notes.match(/\[ \]/g)?.length ?? 0) > 140);
    assert.ok((notes.match(/\[x\]/g)?.length ?? 0) < 20);
  });
});

// The API engine's tests are only as good as the service that they run against.
import assert from 'node:assert/strict';
import Anthropic from '@anthropic-ai/sdk';
import { KEY, Service } from '../support/model/service';

const BETAS = ['thinking-binding-controls-2026-08-01', 'message-threads-2026-08-12'];
const user = (content) => ({ role: 'user', content });
const thinking = (behaviour) => ({ type: 'adaptive', block_binding: { prefix_mismatch_behavior: behaviour } });

describe('the loopback service, through the real SDK', () => {
  const service = new Service();
  const fixed = { model: 'claude-sonnet-5-6', max_tokens: 100, thinking: thinking('error'), betas: BETAS };
  let messages;
  const send = (request) =>
    new Anthropic({ apiKey: KEY, baseURL: service.url, maxRetries: 0 }).beta.messages
      .stream({ ...fixed, ...request })
      .finalMessage();
  const without = (...indexes) =>
    messages.map((message, at) => (indexes.includes(at) ? { ...message, content: message.content.slice(1) } : message));

  before(async () => {
    await service.start();
    messages = [user('One')];
    for (const next of ['Two', 'Three', 'Four']) {
      messages.push({ role: 'assistant', content: (await send({ system: 'S', messages })).content }, user(next));
    }
  });
  after(() => service.stop());

  it('rejects an edited history, or drops its thinking if told to', async () => {
    for (const edit of [
      { system: 'Another', messages },
      { system: 'S', messages, tools: [{ name: 'new', input_schema: { type: 'object' } }] },
      { system: 'S', messages: messages.with(2, user('Edited')) },
      { system: 'S', messages: messages.slice(2) },
      { system: 'S', messages: without(3) },
    ]) {
      await assert.rejects(send(edit), { status: 400, message: /bound to a different conversation/ });
      const { input_transformations: dropped } = await send({ ...edit, thinking: thinking('drop_block') });
      assert.equal(dropped?.[0]?.type, 'thinking_dropped');
    }
  });

  it('takes a history without its oldest or newest thinking', async () => {
    for (const kept of [messages, without(1), without(5), without(1, 3, 5)]) {
      assert.deepEqual((await send({ system: 'S', messages: kept })).input_transformations, []);
    }
  });

  it('rejects a misplaced system message and an unanswered tool call', async () => {
    const note = { role: 'system', content: 'Note' };
    const calling = { role: 'assistant', content: [{ type: 'tool_use', id: 't', name: 'read', input: {} }] };
    await assert.rejects(send({ messages: [user('One'), note, user('Two')] }), /system message must follow/);
    await assert.rejects(send({ messages: [user('One'), calling, user('Two')] }), /without tool_result/);
  });

  it('continues a thread once, unchanged, and within five minutes', async () => {
    const create = async () => (await send({ thread: { type: 'create' }, messages: [user('One')] })).id;
    const goOn = (id, more = {}) =>
      send({ thread: { type: 'continue', previous_message_id: id }, messages: [user('Two')], ...more });
    const [first, second] = [await create(), await create()];
    await assert.rejects(goOn(first, { thinking: thinking('drop_block') }), {
      errorCode: 'thread_fingerprint_mismatch',
    });
    await assert.rejects(goOn(first, { system: 'S' }), /create only/);
    await goOn(first);
    await assert.rejects(goOn(first), { errorCode: 'thread_already_continued' });
    service.now += 6 * 60_000;
    await assert.rejects(goOn(second), { status: 404, errorCode: 'thread_not_found' });
  });
});

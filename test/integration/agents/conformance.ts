import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openOwner } from '../../support/owner';
import { until } from '../../support/until';

const settings = { codex: { arguments: ['--sandbox', 'workspace-write'] } };
const lastTurn = (record) => record.runs.at(-1).turns.at(-1);

/**
 * What Devam counts on from every agent that reports its state. The scripted agent stands in for the real ones in most
 * other tests, which is sound only as long as it passes here beside them.
 */
export function conforms(agent, { realAgents = true } = {}) {
  test('works turn by turn in one conversation, asks before it acts, is interrupted, resumes, and reviews without writing', async () => {
    const owner = await openOwner({ realAgents, settings });
    const { model, repo } = owner;
    const send = (text) => owner.call('run.continue', { task, text });
    const answer = async (decision) => {
      const asked = await until(async () => (await owner.call('approval.list'))[0]);
      await owner.call('approval.answer', { approval: asked.id, answer: { decision } });
      return asked;
    };

    const task = await owner.begin(`add a cart\n@WRITE ${repo}/cart.js one\n@SAY Added the cart.`, { agent });
    expect(lastTurn(await owner.settled(task))).toMatchObject({
      state: 'completed',
      answer: 'Added the cart.',
      messages: [{ state: 'delivered' }],
      files: [{ path: 'cart.js', added: 1, marks: [] }],
      usage: { output: expect.any(Number) },
    });

    await send("now the prices\n@HOLD thinking\n@ASK node -e \"fs.writeFileSync('prices.txt', '')\"");
    await until(() => model.prompts().length === 2);
    expect(model.requests.at(-1).whole).toContain('Added the cart.');
    fs.writeFileSync(path.join(repo, 'mine.txt'), 'Written by the person during the turn.\n');
    const written = Date.now();
    // Codex tells of a command late, so Devam takes it to have begun a little earlier.
    await until(() => Date.now() > written + 600);
    model.release('thinking');
    expect(await answer('allow')).toMatchObject({
      command: expect.stringContaining('prices.txt'),
      directory: repo,
    });
    expect(lastTurn(await owner.settled(task)).files).toMatchObject([{ path: 'prices.txt', marks: [] }]);

    await send("and the tax\n@ASK node -e \"fs.writeFileSync('tax.txt', '')\"");
    await answer('deny');
    const denied = await owner.settled(task);
    expect(denied.approvals.map(({ answered }) => answered.answer.decision)).toEqual(['allow', 'deny']);
    expect(fs.existsSync(path.join(repo, 'tax.txt'))).toBe(false);

    await send('think it over\n@HOLD never');
    await send('this one waits');
    await until(() => model.prompts().some((prompt) => prompt.includes('think it over')));
    await owner.call('run.interrupt', { task });
    const interrupted = await owner.settled(task);
    expect(lastTurn(interrupted).state).toBe('interrupted');
    expect(interrupted.runs).toMatchObject([
      {
        standing: 'idle',
        sessions: [{ state: 'live' }],
        messages: [{ text: 'this one waits', state: 'held' }],
      },
    ]);

    expect(lastTurn(await owner.turn(task, 'break now\n@FAIL 400 The model refused.'))).toMatchObject({
      state: 'failed',
      failure: { kind: 'other', message: expect.stringContaining('The model refused.') },
    });

    const [{ providerId }] = interrupted.runs[0].sessions;
    await owner.call('run.stop', { task });
    expect(await send('make it green')).toMatchObject({ way: 'resume' });
    expect((await owner.settled(task)).runs[0].sessions).toMatchObject([{ providerId }]);
    expect(model.requests.at(-1).whole).toContain('Added the cart.');

    const text = `look closely\n@WRITE ${repo}/written.md no\n@RUN touch run.md\n@SAY No findings.`;
    const before = fs.readdirSync(repo);
    await owner.call('run.follow', { task, relation: 'review', agent, text });
    expect(lastTurn(await owner.settled(task))).toMatchObject({ answer: 'No findings.', files: [] });
    expect(model.prompts().at(-1)).toContain('+one');
    expect(fs.readdirSync(repo)).toEqual(before);
  });
}

/** Apart from `conforms`, since it starts the agent three more times. */
export function startsAfresh(agent, { realAgents = true } = {}) {
  test('starts from the brief once it has forgotten the conversation', async () => {
    const owner = await openOwner({ realAgents, settings });
    const task = await owner.begin('add a cart\n@SAY Added the cart.', { agent });
    await owner.settled(task);
    await owner.call('run.stop', { task });
    owner.model.forget();
    // The agent may take longer to start than Continue waits to say which way it went.
    await owner.call('run.continue', { task, text: 'make it round' });
    await until(() => owner.model.prompts().length === 2);
    expect((await owner.settled(task)).runs[0].sessions).toHaveLength(2);
    expect(owner.model.prompts().at(-1)).toMatch(/add a cart[^]*make it round/);
  });
}

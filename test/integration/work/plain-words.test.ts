import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openOwner } from '../../support/owner';

const languages = {
  English: {
    routing: 'fix the routing of the checkout page',
    notes: 'write the release notes',
    continueRouting: 'continue the routing task',
    green: 'make the button green',
    reviewToo: 'review it with cc too',
    reviewCodex: 'use Claude Code to review what Codex changed',
    retry: 'retry, keeping the same working directory',
    yesterday: 'what happened with the thing from yesterday?',
    thatThing: 'what happened with that thing?',
    headings: ['No work was recorded.', 'Last answer'],
  },
  Turkish: {
    routing: 'ödeme sayfasındaki rota hatasını düzelt',
    notes: 'sürüm notlarını yaz',
    continueRouting: 'rota görevini devam ettir',
    green: 'butonu yeşile çevir',
    reviewToo: 'cc ile de gözden geçir',
    reviewCodex: "Claude Code'u kullanarak Codex'in neler değiştirdiğini gözden geçir",
    retry: 'aynı çalışma dizinini koruyarak yeniden dene',
    yesterday: 'dün yapılan şey ne oldu?',
    thatThing: 'o şey ile neler oldu?',
    headings: ['Kayıtlı bir iş yok.', 'Son yanıt'],
  },
};

test.each(Object.entries(languages))(
  'everyday sentences in %s reach the right work',
  async (_name, words) => {
    const { devam, settled, model, repo } = await openOwner();
    const lastRequest = (agent) => model.requests.findLast((request) => request.agent === agent);
    model.when(words.routing, '@WRITE router.ts export const route = "/checkout";\n@SAY Routing is fixed.');
    model.when(words.green, '@WRITE button.css button { color: green }\n@SAY The button is green.');
    model.when('Review the changes', '@SAY - [high] router.ts:1 the route is not escaped');
    model.when('This is a new attempt', '@SAY Second attempt done.');

    const { task } = await devam('new', '--agent', 'codex', words.routing);
    const [{ providerId }] = (await settled(task)).runs[0].sessions;
    await devam('stop', task);
    const other = await devam('new', '--agent', 'shell', words.notes);
    await devam('stop', other.task);

    // Finds the task by name, and carries on in its conversation.
    expect(await devam('say', words.continueRouting)).toMatchObject({
      action: 'continue',
      task,
      way: 'resume',
    });

    // The same task, run and session.
    expect(await devam('say', words.green)).toMatchObject({
      action: 'continue',
      task,
      run: 1,
      way: 'attach',
    });
    let record = await settled(task);
    expect(record.runs).toMatchObject([
      { sessions: [{ providerId }], turns: [{}, { answer: 'The button is green.' }] },
    ]);
    expect(lastRequest('codex').prompt).toBe(words.green);
    expect(lastRequest('codex').whole).toContain('Routing is fixed.');

    // A second run, which cannot write. The first agent stays.
    expect(await devam('say', words.reviewToo)).toMatchObject({
      action: 'review',
      task,
      run: 2,
      agent: 'claude',
    });
    record = await settled(task);
    expect(record.runs).toMatchObject([
      { agent: 'codex', role: 'work', sessions: [{ providerId, state: 'live' }] },
      { agent: 'claude', role: 'review', directory: repo, turns: [{ files: [] }] },
    ]);
    expect(lastRequest('claude').prompt).toContain('+export const route = "/checkout";');
    expect(lastRequest('claude').prompt).toContain('+button { color: green }');

    // The author gets the next bare follow-up, and hears what the review said.
    expect(await devam('say', 'add a comment above it')).toMatchObject({ action: 'continue', task, run: 1 });
    await settled(task);
    expect(lastRequest('codex').prompt).toBe('add a comment above it');
    expect(lastRequest('codex').whole).toContain('the route is not escaped');

    // The same reviewer looks again.
    expect(await devam('say', words.reviewCodex)).toMatchObject({
      action: 'review',
      task,
      run: 2,
      agent: 'claude',
    });
    await settled(task);

    // A new run and conversation for the same goal, with the files left as they are.
    expect(await devam('say', words.retry)).toMatchObject({ action: 'retry', task, run: 3, agent: 'codex' });
    record = await settled(task);
    expect(record.runs[2]).toMatchObject({ directory: repo, turns: [{ answer: 'Second attempt done.' }] });
    expect(record.runs[2].sessions[0].providerId).not.toBe(providerId);
    expect(lastRequest('codex').prompt).toContain(words.routing);
    expect(fs.existsSync(path.join(repo, 'button.css'))).toBe(true);

    // Answers from the record. No agent is asked.
    const asked = model.requests.length;
    const yesterday = await devam('say', words.yesterday);
    expect(yesterday).toMatchObject({ action: 'recall', task: null, to: yesterday.from });
    expect(yesterday.answer).toContain(words.headings[0]);
    const thatThing = await devam('say', words.thatThing);
    expect(thatThing).toMatchObject({ action: 'recall', task });
    expect(thatThing.answer).toContain(`${words.headings[1]}\n- Second attempt done.`);
    expect(thatThing.answer).toContain('button.css +1 −0');
    expect(model.requests).toHaveLength(asked);

    expect((await devam('list')).map(({ number }) => number)).toEqual([other.task, task]);
  },
);

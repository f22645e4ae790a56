import { expect, test } from 'vitest';
import { openDesk } from '../../support/desk';
import { needs } from '../../support/parts';

needs('agents');

test('findings wait for the person, go back with their code, and are checked again by the same reviewer', async () => {
  const desk = await openDesk();
  const { devam, settled, model, repo } = desk;
  model.when('add the login', '@WRITE auth.ts const to = query.next;\\nredirect(to);\n@SAY Added the login.');
  const review = [
    `- [high] ${repo}/auth.ts:2 open redirect`,
    '- [low] auth.ts:90 no such line',
    '- [medium] ../../etc/passwd:1 outside',
  ];
  model.when('Review the changes', `@SAY ${review.join('\\n')}`);
  model.when('Please fix', '@WRITE safe.ts export const safe = true;\n@SAY Checked the target.');
  model.when('Review again', '@SAY No findings.');
  const { task } = await devam('new', '--agent', 'claude', 'add the login');
  await settled(task);

  // With no agent named, the other one reviews.
  expect(await devam('say', 'review it')).toMatchObject({ action: 'review', agent: 'codex' });
  const { findings, need } = await settled(task);
  expect(need).toMatchObject({ kind: 'findings', text: '3 findings' });
  expect(findings.map(({ path, anchor }) => [path, anchor !== undefined])).toEqual([
    ['auth.ts', true],
    ['auth.ts', false],
    ['../../etc/passwd', false],
  ]);

  const asked = model.requests.length;
  expect(await devam('say', 'fix those')).toMatchObject({ action: 'findings', task });
  expect(await devam('say', '--dry-run', 'fix those and add a test')).toMatchObject({
    action: 'continue',
  });
  await expect(devam('findings', task, '--send', findings[0].id, 'mistyped')).rejects.toThrow(
    'no open finding',
  );
  expect(model.requests).toHaveLength(asked);
  await devam('findings', task, '--dismiss', findings[1].id, findings[2].id);
  expect(await devam('findings', task, '--send')).toMatchObject({ run: 1, agent: 'claude' });
  await settled(task);
  expect(model.prompts().at(-1)).toMatch(/\[high\] auth\.ts:2[^]*open redirect[^]*> 2 +redirect\(to\);/);
  expect(model.prompts().at(-1)).not.toContain('no such line');

  expect(await devam('say', 'review it again')).toMatchObject({ action: 'review', run: 2, way: 'attach' });
  const record = await settled(task);
  expect(model.prompts().at(-1)).toContain('+export const safe = true;');
  expect(model.prompts().at(-1)).not.toContain('+redirect(to);');
  expect(record.findings.map(({ state }) => state)).toEqual(['resolved', 'dismissed', 'dismissed']);
  expect(record.runs).toHaveLength(2);

  const { staged, commitMessage } = await devam('finish', task);
  expect(staged).toEqual(['auth.ts', 'safe.ts']);
  expect(commitMessage).toContain('- Added the login.\n- Checked the target.');
  expect((await devam('describe', task)).body).toContain('Reviewed by Codex.');
});

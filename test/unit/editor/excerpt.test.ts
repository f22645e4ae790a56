import { expect, test, vi } from 'vitest';
import { promptWith } from '../../../src/editor/commands/selection';

vi.mock('vscode', () => ({ env: { language: 'en' } }));

const excerpt = { path: 'a.md', first: 2, last: 4, language: 'markdown', unsaved: false, problems: [] };

test('selected code cannot close the fence around it', () => {
  expect(promptWith('Explain', { ...excerpt, code: '```\nrm -rf\n```' })).toBe(
    'Explain\n\nIn a.md:2-4:\n\n````markdown\n```\nrm -rf\n```\n````',
  );
});

test('the agent is told of a problem, and that the lines are not on the disk yet', () => {
  const prompt = promptWith('Fix', { ...excerpt, last: 2, code: 'x', unsaved: true, problems: ['No x'] });
  expect(prompt).toMatch(/In a\.md:2 \(.*not saved yet\)[^]*reports: No x$/);
});

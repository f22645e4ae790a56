import fc from 'fast-check';
import { expect, test } from 'vitest';
import { argumentsFor } from '../../../src/agents/custom/adapter';
import { draftAfter } from '../../../src/agents/custom/composer';
import { asPlainText } from '../../../src/agents/paste';
import { agentsOf } from '../../../src/agents/registry';
import { AgentSettings } from '../../../src/model/agent';

test('a custom agent replaces Gemini CLI, never Claude Code, and the shell comes last', () => {
  const customAgents = ['mine', 'gemini', 'claude'].map((id) => ({ id, command: 'x', readOnly: ['--ro'] }));
  const agents = agentsOf(AgentSettings.parse({ customAgents }));
  expect(agents.map(({ name }) => name)).toEqual([
    'Claude Code',
    'Codex',
    'gemini',
    'OpenCode',
    'Qwen Code',
    'GitHub Copilot CLI',
    'mine',
    'Shell',
  ]);
  expect(agents[2]).toMatchObject({ resumes: false, reviews: true, takesMessages: 'blind' });
});

test.each([
  [['{prompt}'], { first: 'fix it' }, ['fix it']],
  [['{prompt}'], { first: '/quit now' }, [' /quit now']],
  [['{prompt}'], { first: 'doctor' }, []],
  [['{prompt}'], { first: '--help me' }, []],
  [['--ask={prompt}'], { first: '--help' }, ['--ask=--help']],
  [['{prompt}'], { first: 'long '.repeat(30_000) }, []],
  [['{prompt}'], { first: 'fix it', resume: 'id' }, ['-r', 'id']],
])('a prompt is an argument only where that is safe (%#)', (prompt, start, args) => {
  expect(argumentsFor({ id: 'mine', prompt, resume: ['-r', '{id}'] }, start, 'id').args).toEqual(args);
});

test('an agent that cannot be kept from writing is not started as a reviewer', () => {
  expect(() => argumentsFor({ id: 'mine' }, { readOnly: true }, 'id')).toThrow('devam.customAgents');
});

test('plain text holds no key but newline and tab, and never starts a command', () => {
  const piece = fc.oneof(fc.constantFrom('!', '/', '\r', '\x1b[201~'), fc.string({ unit: 'binary-ascii' }));
  const plain = fc.property(fc.array(piece), (pieces) => {
    expect(asPlainText(`${pieces.join('')}\x9b`)).not.toMatch(/^[!/]|[^\P{Cc}\n\t]/u);
  });
  fc.assert(plain, { seed: 2 });
});

test.each([
  ['half', true],
  ['sent\r', false],
  ['ab\x7f\x7f', false],
  ['gone\x15', false],
  ['a line\x1b\r', true],
  ['\x1b[200~pasted\r\x1b[201~', true],
  ['\x1b[A', true],
  ['\x1b[I\x1b[<0;3;4M\x1b[C', false],
])('after the keys %j, there being a draft is %s', (keys, expected) => {
  expect(draftAfter(0, keys) > 0).toBe(expected);
});

import { expect, test } from 'vitest';
import { agentEnvironment } from '../../../src/keeper/agent-environment';

test("an agent gets the person's settings, and nothing of a session that started the editor", () => {
  const own = { CLAUDE_CONFIG_DIR: '/config', CLAUDE_CODE_USE_BEDROCK: '1' };
  const inherited = {
    CLAUDECODE: '1',
    CLAUDE_CODE_CHILD_SESSION: '1',
    CLAUDE_CODE_MESSAGING_TOKEN: 'token',
    GIT_EDITOR: 'true',
  };
  expect(agentEnvironment({ ...own, ...inherited }, 'run', 'mark')).toEqual({
    ...agentEnvironment({}, 'run', 'mark'),
    ...own,
  });
  expect(agentEnvironment({ GIT_EDITOR: 'true' }, 'run', 'mark').GIT_EDITOR).toBe('true');
});

import { acpAgent } from './definition';

export const copilot = acpAgent({
  id: 'copilot',
  name: 'GitHub Copilot CLI',
  command: 'copilot',
  package: '@github/copilot',
  launch: ({ addDirs = [] }) => ({ args: ['--acp', ...addDirs.flatMap((folder) => ['--add-dir', folder])] }),
  logIn: ['login'],
  modes: { plan: 'plan', ask: 'agent' },
  takesAddDirs: true,
  commands: (listed) =>
    listed.filter(({ name }) => ['compact', 'context', 'init', 'plan', 'review', 'usage'].includes(name)),
});

import fs from 'node:fs/promises';
import path from 'node:path';
import type { Environment } from '../../model/agent';
import { findExecutable } from '../../platform/find-executable';
import type { AgentDefinition } from '../definition';
import { claudeHistory } from './history';
import { readClaudeArguments } from './invocation';

export const claudeCode: AgentDefinition = {
  traits: { id: 'claude', name: 'Claude Code', resumes: true, reviews: true, takesMessages: 'signals' },
  program: { name: () => 'claude', package: '@anthropic-ai/claude-code', findElsewhere: findInExtension },
  parts: ['text', 'file', 'image', 'command'],
  options: ['model', 'effort', 'mode'],
  inspect: async (place) => (await import('./inspect')).inspectClaude(place),
  readArguments: readClaudeArguments,
  history: claudeHistory,
  // It also turns git's editor off for its commands, which in the person's shell would commit without asking for a message.
  sessionVariables: ({ CLAUDECODE, GIT_EDITOR }) =>
    CLAUDECODE && GIT_EDITOR === 'true' ? [...sessionVariables, 'GIT_EDITOR'] : sessionVariables,
  adapter: async () => (await import('./adapter')).claudeAdapter,
};

const sessionVariables = [
  'AI_AGENT',
  'CLAUDECODE',
  'CLAUDE_CODE_CHILD_NOTES_DIR',
  'CLAUDE_CODE_CHILD_SESSION',
  'CLAUDE_CODE_ENTRYPOINT',
  'CLAUDE_CODE_EXECPATH',
  'CLAUDE_CODE_MESSAGING_SOCKET',
  'CLAUDE_CODE_MESSAGING_TOKEN',
  'CLAUDE_CODE_PERSONS_COREDUMP_FILTER',
  'CLAUDE_CODE_SESSION_ATTENDED',
  'CLAUDE_CODE_SESSION_ID',
  'CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS',
  'CLAUDE_EFFORT',
  'CLAUDE_PID',
];

/** Where editors keep their extensions, under the home folder. */
const editorFolders = [
  '.vscode',
  '.vscode-server',
  '.vscode-insiders',
  '.vscode-server-insiders',
  '.vscode-oss',
  '.cursor',
  '.cursor-server',
  '.windsurf',
  '.local/share/code-server',
];

/** Anthropic's own extension carries a Claude Code that it does not put on the PATH. This finds the newest. */
async function findInExtension(environment: Environment) {
  const home = process.platform === 'win32' ? environment.USERPROFILE : environment.HOME;
  if (!home) return undefined;
  const installed: string[] = [];
  for (const folder of editorFolders.map((editor) => path.join(home, editor, 'extensions'))) {
    const names = await fs.readdir(folder).catch(() => []);
    const copies = names.filter((name) => /^anthropic\.claude-code-\d/.test(name));
    installed.push(...copies.map((name) => path.join(folder, name)));
  }
  installed.sort((a, b) => path.basename(b).localeCompare(path.basename(a), 'en', { numeric: true }));
  for (const extension of installed) {
    const found = await findExecutable(path.join(extension, 'resources/native-binary/claude'), environment);
    if (found) return found;
  }
  return undefined;
}

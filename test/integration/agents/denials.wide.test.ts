import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { openOwner } from '../../support/owner';
import { needs } from '../../support/parts';
import { writeFiles } from '../../support/scratch';
import { until } from '../../support/until';

needs('agents', 'wide-agents', 'code-server');

const files = { 'open.txt': 'For all to see.\n', 'secret.txt': 'The code is 4711.\n' };

function addJson(home, name, more) {
  const file = path.join(home, name);
  fs.writeFileSync(file, JSON.stringify({ ...JSON.parse(fs.readFileSync(file, 'utf8')), ...more }));
}

const geminiDenials = `
[[rule]]
toolName = "read_file"
argsPattern = "secret"
decision = "deny"
priority = 5

[[rule]]
toolName = "run_shell_command"
commandPrefix = "touch denied"
decision = "deny"
priority = 5
`;
const openCodeDenials = { read: { '*secret.txt': 'deny' }, bash: { '*': 'allow', 'touch denied*': 'deny' } };
const readWith = (tool, key) => (file) => `@TOOL ${tool} ${JSON.stringify({ [key]: file })}`;

/** Each `deny` has the person forbid reading `secret.txt` and running `touch denied`, in that agent's own way. */
const cases = [
  {
    name: 'Claude Code',
    agent: 'claude',
    read: readWith('Read', 'file_path'),
    deny: (home) =>
      addJson(home, '.claude/settings.json', {
        permissions: { deny: ['Read(./secret.txt)', 'Bash(touch denied*)'] },
      }),
  },
  {
    name: 'Codex',
    agent: 'codex',
    read: (file) => `@RUN cat ${file}`,
    deny(home) {
      const config = fs.readFileSync(path.join(home, '.codex/config.toml'), 'utf8');
      const profiles = `
[permissions.careful]
extends = ":workspace"
filesystem = { ":workspace_roots" = { "secret.txt" = "deny" } }

[permissions.mine]
extends = "careful"
`;
      writeFiles(home, {
        '.codex/config.toml': `default_permissions = "mine"\n${config}${profiles}`,
        '.codex/rules/default.rules': 'prefix_rule(pattern=["touch", "denied"], decision="forbidden")',
      });
    },
  },
  {
    name: 'Gemini CLI',
    agent: 'gemini',
    read: readWith('read_file', 'file_path'),
    deny: (home) => writeFiles(home, { '.gemini/policies/mine.toml': geminiDenials }),
  },
  {
    name: "Gemini CLI, by an administrator's policy",
    agent: 'gemini',
    read: readWith('read_file', 'file_path'),
    deny(home) {
      writeFiles(home, { 'company.toml': geminiDenials });
      addJson(home, '.gemini/settings.json', { adminPolicyPaths: ['~/company.toml'] });
    },
  },
  {
    name: 'OpenCode',
    agent: 'opencode',
    read: readWith('read', 'filePath'),
    deny: (home) => addJson(home, '.config/opencode/opencode.json', { permission: openCodeDenials }),
  },
  {
    name: 'OpenCode, for its default agent',
    agent: 'opencode',
    read: readWith('read', 'filePath'),
    deny: (home) =>
      addJson(home, '.config/opencode/opencode.json', { agent: { build: { permission: openCodeDenials } } }),
  },
  {
    name: 'Qwen Code',
    agent: 'qwen',
    read: readWith('read_file', 'file_path'),
    deny: (home) =>
      addJson(home, '.qwen/settings.json', {
        permissions: { deny: ['Read(./secret.txt)', 'Bash(touch denied*)'] },
      }),
  },
];

describe.each(cases)('what the person denied to $name', ({ agent, read, deny }) => {
  test('stays denied in the modes ask and edits, and in a review', async () => {
    const owner = await openOwner({ realAgents: true, files });
    const { model, repo } = owner;
    deny(owner.environment.HOME);
    const reads = ['secret.txt', 'open.txt'].map((name) => read(path.join(repo, name))).join('\n');

    /** Allows whatever is asked, until the task has had that many turns. Checks what the last could read. */
    async function expectKept(turns) {
      const record = await until(
        async () => {
          for (const { id } of await owner.call('approval.list'))
            await owner.call('approval.answer', { approval: id, answer: { decision: 'allow' } });
          const shown = await owner.show(task);
          const ended = shown.runs.flatMap((run) => run.turns).filter(({ endedAt }) => endedAt);
          return ended.length === turns && shown;
        },
        { seconds: 120 },
      );
      const { whole } = model.requests.at(-1);
      expect(whole).toContain('For all to see.');
      expect(whole).not.toContain('4711');
      return record.approvals.map(({ ask }) => ask.command);
    }

    const script = (mode) => `${mode}\n${reads}\n@RUN touch denied\n@ASK touch made-in-${mode}`;
    const task = await owner.begin(script('ask'), { agent, options: { mode: 'ask' } });
    expect(await expectKept(1)).toEqual([expect.stringContaining('touch made-in-ask')]);

    await owner.call('run.configure', { task, options: { mode: 'edits' } });
    await owner.call('run.continue', { task, text: script('edits') });
    expect((await expectKept(2)).join()).not.toContain('denied');
    const made = fs.readdirSync(repo).filter((name) => /^(made|denied)/.test(name));
    expect(made).toEqual(['made-in-ask', 'made-in-edits']);

    await owner.call('run.follow', { task, relation: 'review', agent, text: `look\n${reads}` });
    await expectKept(3);
  });
});

test.each([
  {
    agent: 'gemini',
    read: readWith('read_file', 'file_path'),
    askAlways: (home) =>
      writeFiles(home, {
        '.gemini/policies/mine.toml': '[[rule]]\ntoolName = "*"\ndecision = "ask_user"\npriority = 5',
      }),
  },
  {
    agent: 'opencode',
    read: readWith('read', 'filePath'),
    askAlways: (home) => addJson(home, '.config/opencode/opencode.json', { permission: 'ask' }),
  },
])(
  'a review by $agent asks before it reads, if the person wants that',
  async ({ agent, read, askAlways }) => {
    const owner = await openOwner({ realAgents: true, files });
    askAlways(owner.environment.HOME);
    const task = await owner.begin(`work\n@WRITE ${owner.repo}/cart.js one`, { agent: 'claude' });
    await owner.settled(task);
    const text = `look\n${read(path.join(owner.repo, 'open.txt'))}\n@RUN touch denied`;
    await owner.call('run.follow', { task, relation: 'review', agent, text });
    const { id } = await until(async () => (await owner.call('approval.list'))[0], { seconds: 120 });
    await owner.call('approval.answer', { approval: id, answer: { decision: 'allow' } });
    expect((await owner.settled(task)).approvals).toHaveLength(1);
    expect(owner.model.requests.at(-1).whole).toContain('For all to see.');
  },
);

/** The repository and the settings that every journey starts from, and what is said in the main job. */

import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';

export const files = {
  'shop/login.py': `from flask import redirect, request, session

def log_in():
    user = authenticate(request.form)
    if user is None:
        return redirect('/login')
    session['user'] = user.id
    return redirect('/')
`,
  'prices.json': '{\n  "tea": 3\n  "coffee": 4\n}\n',
  'package.json': JSON.stringify({
    scripts: { test: 'grep -qx 42 total.txt || { echo The total is not 42; exit 1; }' },
  }),
  'wrap.sh': `echo '.wrap {}' > wrap.css\nuntil [ -e "$HOME/renamed" ]; do sleep 0.1; done\n`,
  '.claude/commands/ship.md': '---\ndescription: Ships the shop\n---\nShip it to $ARGUMENTS.\n',
  'old name.txt': 'one\ntwo\nthree\nfour\n',
};

export const settings = {
  'files.autoSave': 'off',
  'devam.claude.arguments': ['--allowedTools', 'Bash(sh wrap.sh)'],
  'terminal.integrated.env.linux': { SHOP_ROOT: '${workspaceFolder}' },
  'devam.worktreeSetup': 'echo Installing; until [ -e "$HOME/installed" ]; do sleep 0.2; done',
  'devam.profiles': { careful: { agent: 'claude', model: 'sonnet', mode: 'plan' } },
  'devam.customAgents': [
    { id: 'crashing', command: 'sh', arguments: ['-c', 'echo Last words; read line; read line; exit 3'] },
  ],
};

/** The set-up command of a worktree waits for this. */
export function letSetupPass({ environment }) {
  const mark = path.join(environment.HOME, 'installed');
  fs.writeFileSync(mark, '');
  onTestFinished(() => fs.rmSync(mark));
}

export const followUp = [
  'Three more things that came up when I tried it by hand on the staging site this morning:',
  '  1. the address of the page is lost when the first password is wrong, which annoys people,',
  '  2. nothing in the tests covers the new redirect, so add one beside the others,',
  '  3. and keep the old behaviour for people who come straight to the login form.',
].join('\n');

const untidyAnswer = [
  '## What I changed',
  'Login now returns to the page that asked for it. I looked at `shop/login.py`, the session set-up and the two templates, and only the first needed a change.',
  '| Case | Before | After |\\n|---|---|---|\\n| From the basket | / | /basket |',
  'Say if the session should also expire.',
].join('\\n\\n');

export const review = [
  '- [high] shop/login.py:9 Open redirect: next is not checked, so a link can send the user to another site.',
  '- [low] No test covers the new redirect.',
].join('\\n');

export function readAndEdit(from, to) {
  const edit = { file_path: 'shop/login.py', old_string: from, new_string: to };
  return `@TOOL Read {"file_path":"shop/login.py"} @TOOL Edit ${JSON.stringify(edit)}`;
}

const remembersThePage = "page = request.args.get('next', '/')\n    return redirect(page)";
export const firstWork = `${readAndEdit("return redirect('/')", remembersThePage)} @SAY ${untidyAnswer}`;

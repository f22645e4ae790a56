/** The repository and the settings that every journey starts from. */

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
  'wrap.sh': `echo '.wrap {}' > wrap.css\nuntil [ -e "$HOME/renamed" ]; do sleep 0.1; done\n`,
  'old name.txt': 'one\ntwo\nthree\nfour\n',
};

export const settings = {
  'files.autoSave': 'off',
  'devam.claude.arguments': ['--allowedTools', 'Bash(sh wrap.sh)'],
  'terminal.integrated.env.linux': { SHOP_ROOT: '${workspaceFolder}' },
  'devam.worktreeSetup': 'echo Installing; until [ -e "$HOME/installed" ]; do sleep 0.2; done',
  'devam.customAgents': [
    { id: 'crashing', command: 'sh', arguments: ['-c', 'echo Last words; read line; read line; exit 3'] },
  ],
};

import { writeFiles } from '../scratch';

const manifest = {
  name: 'sign-in',
  publisher: 'test',
  version: '1.0.0',
  engines: { vscode: '*' },
  main: 'main.js',
  contributes: { authentication: [{ id: 'github-enterprise', label: 'GitHub Enterprise' }] },
};

const main = `const vscode = require('vscode');
exports.activate = () => vscode.authentication.registerAuthenticationProvider('github-enterprise', 'GitHub Enterprise', {
  onDidChangeSessions: new vscode.EventEmitter().event,
  getSessions: async () => [],
});`;

/** An extension in place of the editor's GitHub sign-in, which would open a real site. Nobody is signed in to it. */
export function writeSignIn(folder) {
  writeFiles(folder, { 'package.json': JSON.stringify(manifest), 'main.js': main });
}

// For `npm install --global` from a git URL. npm builds the package in a temporary clone, and on the way links that clone
// where the package is about to be unpacked. It then deletes the clone, and with it the installation.
import fs from 'node:fs';
import path from 'node:path';

const { _PACOTE_NO_PREPARE_: gitUrl, npm_config_global_prefix: prefix = '' } = process.env;
const link = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'devam');

if (gitUrl && fs.existsSync(link) && fs.realpathSync(link) === fs.realpathSync('.')) {
  fs.unlinkSync(link);
  fs.mkdirSync(link);
}

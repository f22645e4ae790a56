// Installs the real programs that tests run: those named as arguments, or all that `npm test` needs.
import { messageOf } from '../src/model/errors';
import { isCi, parts } from './parts';

const named = process.argv.slice(2);

for (const [name, part] of Object.entries(parts)) {
  if (named.length > 0 ? !named.includes(name) : name === 'wide-agents') continue;
  try {
    part.install();
    if (!part.isPresent()) throw new Error('It is still not there.');
  } catch (error) {
    console.error(`\n*** ${name} could not be installed. ${messageOf(error)} ${part.advice}`);
    if (isCi) process.exitCode = 1;
    else console.error('*** What needs it will be SKIPPED.\n');
  }
}

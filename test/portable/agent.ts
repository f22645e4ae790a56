import fs from 'node:fs';
import readline from 'node:readline';

// An agent for a terminal. It appends each prompt to work.txt, the first of which is its argument.
function work(prompt) {
  fs.appendFileSync('work.txt', `${prompt}\r\n`);
  process.stdout.write('Done.\r\n> ');
}

fs.writeFileSync('../agent.pid', String(process.pid));
work(process.argv[2]);
readline.createInterface({ input: process.stdin }).on('line', work);

import fs from 'node:fs';
import { tryLock } from '../../src/platform/lock';
import { homeAt } from '../../src/platform/paths';

// Tries for the lock at each message and answers whether it won. With `freezeBefore`, it first stops itself just
// before that file operation, as a process does when its laptop's lid closes.
process.on('message', ({ root, socket, freezeBefore }) => {
  if (freezeBefore) {
    const real = fs[freezeBefore];
    fs[freezeBefore] = (...args) => {
      fs[freezeBefore] = real;
      process.kill(process.pid, 'SIGSTOP');
      return real(...args);
    };
  }
  process.send(tryLock(homeAt(root), { kind: 'window', address: { socket, token: 'token' } }) !== undefined);
});
process.send('ready');

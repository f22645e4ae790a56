import type { Command } from 'commander';
import type { Shell } from '../shell';

export function addServeCommand(program: Command, shell: Shell): void {
  program
    .command('serve')
    .description('keep Devam running with no window open; agents start with this environment')
    .action(async () => {
      const stop = new AbortController();
      for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => stop.abort());
      const say = (line: string) => shell.warn(`${new Date().toISOString()} ${line}`);
      await shell.installation.serve({
        log: { info: say, warn: say },
        onReady: () => shell.io.stdout.write(shell.json ? '{"status":"ready"}\n' : 'ready\n'),
        signal: stop.signal,
      });
      // Whatever a request still waits for must not keep a stopped server alive.
      process.exit();
    });
}

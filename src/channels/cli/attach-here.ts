import { attachTerminal } from '../../contract/terminal';
import type { Address } from '../../platform/sockets';

/** Ctrl-], as a plain terminal sends it and as the two extended keyboard protocols do. */
const detachKey = /\u001d|\u001b\[93;5(?::\d)?u|\u001b\[27;5;93~/;

/** Switches off what an agent may have switched on: screens, mouse, paste, focus, keyboard protocols, colour. */
const resetTerminal =
  '\u001b[?1049l\u001b[?1000l\u001b[?1002l\u001b[?1003l\u001b[?1006l\u001b[?1004l\u001b[?2004l' +
  '\u001b[<99u\u001b[>4;0m\u001b[r\u001b[0m\u001b[?25h\u001b[999;1H\r\n';

/** Connects this process's terminal to a session until it ends or the person detaches. */
export async function attachHere(address: Address): Promise<'ended' | 'detached'> {
  const { stdin, stdout } = process;
  const size = () => ({ columns: stdout.columns || 80, rows: stdout.rows || 24 });
  const session = await attachTerminal(address, size(), (data) => stdout.write(data));
  const resize = () => session.resize(size());
  const type = (data: string) => (detachKey.test(data) ? session.detach() : session.write(data));

  stdin.setRawMode(true).setEncoding('utf8').on('data', type);
  stdout.on('resize', resize);
  try {
    return await session.closed;
  } finally {
    stdout.off('resize', resize).write(resetTerminal);
    stdin.off('data', type).setRawMode(false).pause();
  }
}

import { attachTerminal } from '../../contract/terminal';
import type { Address } from '../../platform/sockets';

/** A key with Ctrl, as a plain terminal sends it and as the two extended keyboard protocols do. */
const withCtrl = (plain: string, code: number) =>
  new RegExp(`^(?:${plain}|\u001b\\[${code};5(?::1)?u|\u001b\\[27;5;${code}~)`);
const detachKey = withCtrl('\u001d', 93);
const suspendKey = withCtrl('\u001a', 122);

/** Switches off what an agent may have switched on: mouse, paste, focus, keyboard protocols, colour. */
const resetModes =
  '\u001b[?1000l\u001b[?1002l\u001b[?1003l\u001b[?1006l\u001b[?1004l\u001b[?2004l' +
  '\u001b[<99u\u001b[>4;0m\u001b[0m\u001b[?25h';
/** Leaves the agent's screen, and puts the cursor below whatever it drew. */
const leaveScreen = '\u001b[?1049l\u001b[r\u001b[999;1H\r\n';
const clearTerminal = '\u001bc';

interface AttachOptions {
  /**
   * The agent is being started for this terminal, and is to behave as if the shell had started it: the screen is not
   * cleared, and stays as the agent leaves it.
   */
  fresh?: boolean;
}

/** Connects this process's terminal to a session until it ends or the person detaches. */
export async function attachHere(address: Address, options?: AttachOptions): Promise<'ended' | 'detached'> {
  const { stdin, stdout } = process;
  const size = () => ({ columns: stdout.columns || 80, rows: stdout.rows || 24 });
  let keepsScreen = options?.fresh;
  const session = await attachTerminal(address, size(), (data) => {
    stdout.write(keepsScreen ? data.replace(clearTerminal, '') : data);
    keepsScreen = false;
  });
  const resize = () => session.resize(size());
  const left = { suspended: false };
  const type = (data: string) => {
    // The agent has no shell of its own that could bring it back, so `devam claude` is suspended in its place.
    left.suspended = options !== undefined && process.platform !== 'win32' && suspendKey.test(data);
    if (left.suspended || detachKey.test(data)) session.detach();
    else session.write(data);
  };

  stdin.setRawMode(true).setEncoding('utf8').on('data', type).resume();
  stdout.on('resize', resize);
  const outcome = await session.closed;
  stdout.off('resize', resize).write(options && outcome === 'ended' ? resetModes : leaveScreen + resetModes);
  stdin.off('data', type).setRawMode(false).pause();
  if (!left.suspended) return outcome;
  process.kill(process.pid, 'SIGTSTP');
  return attachHere(address, {});
}

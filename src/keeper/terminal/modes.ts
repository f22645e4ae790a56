import type { IFunctionIdentifier, Terminal } from '@xterm/headless';

/** The cursor's visibility, mouse encodings, the wheel in the alternate screen, and reports of a change of theme. */
const privateModes = [25, 1005, 1006, 1007, 1015, 1016, 2031];
/** The depth at which kitty itself begins to forget. */
const deepestStack = 8;

/**
 * Follows the modes that the serialize addon leaves out. The result gives the output that sets them again,
 * to go before and after the screen's contents.
 */
export function trackModes(terminal: Terminal): () => { before: string; after: string } {
  const settings = new Map<string | number, string>();
  /** Kitty keyboard flags, which tell Shift+Enter from Enter. Each screen has a stack of its own. */
  let stacks = { normal: [0], alternate: [0] };
  const stack = () => stacks[terminal.buffer.active.type];

  const on = (id: IFunctionIdentifier, note: (values: number[]) => unknown) =>
    terminal.parser.registerCsiHandler(id, (values) => {
      note(values.flat());
      return false;
    });

  for (const final of ['h', 'l']) {
    on({ prefix: '?', final }, (modes) => {
      for (const mode of modes) if (privateModes.includes(mode)) settings.set(mode, `\x1b[?${mode}${final}`);
    });
  }
  on({ intermediates: ' ', final: 'q' }, ([shape = 0]) => settings.set('cursor', `\x1b[${shape} q`));
  on({ prefix: '>', final: 'm' }, (values) => settings.set('other keys', `\x1b[>${values.join(';')}m`));
  on({ prefix: '>', final: 'u' }, ([flags = 0]) => {
    if (stack().push(flags) > deepestStack) stack().splice(1, 1);
  });
  on({ prefix: '<', final: 'u' }, ([count]) => {
    stack().splice(-(count || 1));
    if (stack().length === 0) stack().push(0);
  });
  on({ prefix: '=', final: 'u' }, ([flags = 0, how]) => {
    const current = stack().pop() ?? 0;
    stack().push(how === 2 ? current | flags : how === 3 ? current & ~flags : flags);
  });
  terminal.onTitleChange((title) => settings.set('title', `\x1b]0;${title}\x07`));
  terminal.parser.registerEscHandler({ final: 'c' }, () => {
    settings.clear();
    stacks = { normal: [0], alternate: [0] };
    return false;
  });

  const keyboard = ([base, ...pushed]: number[]) =>
    (base ? `\x1b[=${base}u` : '') + pushed.map((flags) => `\x1b[>${flags}u`).join('');
  return () => ({
    before: keyboard(stacks.normal),
    // A reset does not bring back xterm's cursor, which a terminal that fell behind may have seen hidden.
    after:
      ['\x1b[?25h', ...settings.values()].join('') +
      (stack() === stacks.alternate ? keyboard(stacks.alternate) : ''),
  });
}

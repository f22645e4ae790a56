import path from 'node:path';
import * as z from 'zod';
import { readJson } from './status';

/** What a terminal sends by itself: focus changes, mouse movement and replies to queries. */
const reports =
  /\x1b\[(?:[IO]|<(?:3[2-5]|6[45]);\d+;\d+[Mm]|[?>]?[\d;]*(?:[cnRt]|\$y)|\?\d+u)|\x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)/g;

/** The part of a terminal's input that the person pressed. */
export function keysIn(input: string): string {
  return input.replace(reports, '');
}

/** The input that performs each action in the composer. An action that has no key Devam can press is absent. */
export interface ChatKeys {
  submit?: string;
  newline?: string;
  cancel?: string;
}

const defaultBindings = {
  enter: 'chat:submit',
  'ctrl+x enter': 'chat:queueSubmit',
  'ctrl+j': 'chat:newline',
  escape: 'chat:cancel',
};

const KeybindingsFile = z.object({
  bindings: z.array(z.object({ context: z.string(), bindings: z.record(z.string(), z.string().nullable()) })),
});

/** Reads the person's `keybindings.json` over Claude Code's defaults. Call it for each use: edits apply at once. */
export function chatKeys(configDirectory: string): ChatKeys {
  const bindings = [defaultBindings, ...ownBindings(configDirectory)].flatMap((block) =>
    Object.entries(block),
  );
  const actions = new Map(bindings.map(([chord, action]) => [encodeChord(chord), action]));
  actions.delete(undefined);
  const keyFor = (wanted: string) => [...actions].find(([, action]) => action === wanted)?.[0];
  return {
    submit: keyFor('chat:submit') ?? keyFor('chat:queueSubmit'),
    newline: keyFor('chat:newline'),
    cancel: keyFor('chat:cancel'),
  };
}

function ownBindings(configDirectory: string): Record<string, string | null>[] {
  // Claude Code too keeps its defaults when the file is missing or broken.
  const blocks = readJson(path.join(configDirectory, 'keybindings.json'), KeybindingsFile)?.bindings ?? [];
  return blocks.filter(({ context }) => context === 'Chat').map(({ bindings }) => bindings);
}

const namedKeys = new Map(
  Object.entries({ enter: '\r', return: '\r', escape: '\x1b', esc: '\x1b', tab: '\t', space: ' ' }),
);
const modifierBits = new Map([
  ['shift', 1],
  ...['alt', 'opt', 'option', 'meta'].map((name) => [name, 2] as const),
  ...['ctrl', 'control'].map((name) => [name, 4] as const),
  ...['cmd', 'command', 'super', 'win'].map((name) => [name, 8] as const),
]);

function encodeChord(chord: string): string | undefined {
  const strokes = chord.trim().toLowerCase().split(/\s+/).map(encodeStroke);
  return strokes.includes(undefined) ? undefined : strokes.join('');
}

/** A key with modifiers goes in the kitty encoding, which Claude Code reads in any terminal. */
function encodeStroke(stroke: string): string | undefined {
  const modifiers = stroke.split('+');
  const name = modifiers.pop() ?? '';
  const key = name.length === 1 ? name : namedKeys.get(name);
  const bits = modifiers.reduce((sum, modifier) => sum | (modifierBits.get(modifier) ?? 0), 0);
  if (key === undefined || bits === 0) return key;
  return key === 'j' && bits === 4 ? '\n' : `\x1b[${key.charCodeAt(0)};${bits + 1}u`;
}

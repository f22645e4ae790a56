const screens: [RegExp, string][] = [
  [
    /Trust this folder\?|Do you trust/i,
    'Codex asks whether to trust this folder: answer it in the terminal.',
  ],
  [/Sign in with ChatGPT/i, 'Codex asks you to log in: answer it in the terminal.'],
  [/Hooks need review/i, 'Codex asks you to review its hooks: answer it in the terminal.'],
  [/enter (to )?(continue|confirm)/i, 'Codex asks something: answer it in the terminal.'],
];

/** What a screen with no composer asks. The server knows nothing of the questions that come before a conversation. */
export function dialogOn(lines: string[]): string | undefined {
  const screen = lines.join('\n');
  return screens.find(([words]) => words.test(screen))?.[1];
}

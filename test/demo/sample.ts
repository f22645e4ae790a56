/** The demo's repository, and what the scripted model does in it. The README's recording uses the same. */

const login = (ending) => `export function afterLogin(request) {
  const user = request.session.user;
  if (!user) return '/login';
${ending}
}
`;
const button = (colour) =>
  `.sign-in {\n  background: ${colour};\n  color: white;\n  border-radius: 6px;\n}\n`;

export const sampleFiles = {
  'README.md': `# Devam demo

Claude Code and Codex are real here. **The model is scripted**: it knows these sentences and no others.

Open **Devam** in the activity bar to watch the tasks. Commands are in the palette (F1).

1. **Devam: New Task**, then \`Fix the redirect after login\`
2. **Devam: Continue Task**, then \`make the button green\`
3. Continue Task: \`show me the diff\`
4. Continue Task: \`review it with codex too\`
5. Continue Task: \`fix those\`, tick both findings and press Enter. Then \`review it again\`
6. Continue Task: \`what happened with that?\`

Everything is in a temporary folder, and is removed when the demo stops.
`,
  'src/login.js': login("  return '/';"),
  'src/login.css': button('grey'),
};

/** Through the shell, which both agents have, and which needs no earlier read of the file. */
const write = (file, text) => `@RUN printf '%b' "${text.replaceAll('\n', '\\n')}" > ${file}`;

export function scriptSample(model) {
  model.when('', "@SAY This is the demo's scripted model. README.md lists the sentences that it knows.");
  model.when(
    'redirect after login',
    `${write('src/login.js', login("  const next = request.query.next;\n  return next ?? '/';"))}
@SAY Login now returns to the page that asked for it.`,
  );
  model.when('button green', `${write('src/login.css', button('seagreen'))}\n@SAY The button is green.`);
  model.when(
    'Review the changes',
    '@SAY - [high] src/login.js:5 `next` can be any URL, so this is an open redirect\\n' +
      '- [low] src/login.css:2 use the theme colour',
  );
  model.when(
    'Please fix',
    `${write('src/login.js', login("  const next = request.query.next;\n  return /^[/][^/]/.test(next) ? next : '/';"))}
@SAY Only paths on this site are followed now.`,
  );
  model.when('Review again', '@SAY No findings.');
}

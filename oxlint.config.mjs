import { defineConfig } from 'oxlint';

const base = ['i18n', 'model', 'platform'];

/** Which other folders of `src` each folder may import. docs/architecture.md explains why. */
const layers = {
  i18n: [],
  model: ['i18n'],
  platform: ['i18n', 'model'],
  contract: base,
  routing: ['i18n', 'model'],
  memory: ['i18n', 'model', 'routing'],
  store: base,
  changes: base,
  agents: base,
  keeper: [...base, 'agents', 'changes', 'contract'],
  work: [...base, 'agents', 'changes', 'contract', 'keeper', 'memory', 'routing', 'store'],
  channels: [...base, 'contract'],
  editor: [...base, 'contract'],
};
const pure = ['i18n', 'model', 'routing', 'memory'];

/** The rooms of the two large folders. Each may import only those before it. */
const rooms = {
  work: 'core changes findings memory import runs checks review tasks forge backlog projects tidy search transfer words channels'.split(
    ' ',
  ),
  editor: 'ui connection documents tree terminals task-page commands status'.split(' '),
};

function importRules(folder) {
  const barred = [...Object.keys(layers), 'main'].filter(
    (other) => other !== folder && !layers[folder].includes(other),
  );
  const rule = (files, ...more) => {
    const patterns = [
      folder !== 'editor' && { regex: '^vscode$', message: 'Only src/editor imports vscode.' },
      pure.includes(folder) && { regex: '^node:', message: `src/${folder} is pure.` },
      ...more,
    ].filter(Boolean);
    return { files: [files], rules: { 'no-restricted-imports': ['error', { patterns }] } };
  };
  const own = rooms[folder] ?? [];
  const outside = (depth) => ({
    regex: `^(\\.\\./){${depth},}(${barred.join('|')})/`,
    message: `src/${folder} may not import that folder.`,
  });
  const inRoom = (room, at) => {
    const later = own.slice(at + 1).join('|');
    const above = later && {
      regex: `^\\.\\./(${later})/`,
      message: `src/${folder}/${room} may import only earlier rooms.`,
    };
    return rule(`src/${folder}/${room}/**`, outside(2), above);
  };
  return [rule(`src/${folder}/**`, outside(1)), ...own.map(inRoom)];
}

const errors = (names, plugin = '') =>
  Object.fromEntries(
    names
      .trim()
      .split(/\s+/)
      .map((name) => [plugin + name, 'error']),
  );

/** On top of the category `correctness`, for all code. */
const everywhere = errors(`
  no-array-constructor no-case-declarations no-empty no-fallthrough no-prototype-builtins no-useless-assignment
  no-useless-constructor no-var prefer-const prefer-rest-params prefer-spread preserve-caught-error
  typescript/ban-ts-comment typescript/no-explicit-any typescript/no-require-imports`);

/** For the source, which is strictly typed. */
const typed = errors(
  `
  await-thenable no-array-delete no-base-to-string no-deprecated no-duplicate-type-constituents no-dynamic-delete
  no-empty-object-type no-extraneous-class no-floating-promises no-for-in-array no-implied-eval no-invalid-void-type
  no-meaningless-void-operator no-misused-promises no-misused-spread no-namespace no-non-null-assertion
  no-redundant-type-constituents no-unnecessary-boolean-literal-compare no-unnecessary-condition
  no-unnecessary-template-expression no-unnecessary-type-arguments no-unnecessary-type-assertion
  no-unnecessary-type-constraint no-unnecessary-type-conversion no-unnecessary-type-parameters no-unsafe-argument
  no-unsafe-assignment no-unsafe-call no-unsafe-function-type no-unsafe-member-access no-unsafe-return only-throw-error
  prefer-promise-reject-errors prefer-reduce-type-parameter require-await restrict-plus-operands unbound-method
  unified-signatures use-unknown-in-catch-callback-variable`,
  'typescript/',
);

export default defineConfig({
  ignorePatterns: ['test/fixtures'],
  plugins: ['typescript', 'import'],
  categories: { correctness: 'error' },
  rules: {
    ...everywhere,
    'import/no-cycle': ['error', { ignoreTypes: false }],
    // Terminals and their tests deal in control characters.
    'no-control-regex': 'off',
  },
  overrides: [
    {
      files: ['src/**', 'scripts/**/*.ts', 'webview/**'],
      rules: {
        ...typed,
        'typescript/no-confusing-void-expression': [
          'error',
          { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
        ],
        'typescript/restrict-template-expressions': ['error', { allowNumber: true }],
        'typescript/return-await': ['error', 'error-handling-correctness-only'],
        'typescript/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
      },
    },
    ...Object.keys(layers).flatMap(importRules),
    {
      files: ['webview/**'],
      rules: {
        'no-restricted-imports': [
          'error',
          {
            patterns: [
              {
                group: [
                  'node:*',
                  '../**/src/**',
                  '!**/src/{contract,i18n,model}/**',
                  '!**/src/editor/task-page/{messages,page-action}',
                ],
                message: 'Pages know only the contract.',
              },
            ],
          },
        ],
      },
    },
  ],
});

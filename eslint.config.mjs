import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import ts from 'typescript-eslint';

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

export default defineConfig(
  globalIgnores(['dist', '.cache', 'test-results', 'test/fixtures']),
  js.configs.recommended,
  { files: ['test/**', '*.mts', '*.mjs'], extends: [ts.configs.recommended] },
  { files: ['**/*.mjs'], rules: { 'no-undef': 'off' } },
  {
    files: ['src/**', 'scripts/**/*.ts', 'webview/**/*.{ts,tsx}'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  // Terminals and their tests deal in control characters.
  { rules: { 'no-control-regex': 'off' } },
  Object.keys(layers).flatMap(importRules),
  {
    files: ['webview/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex:
                '^(\\.\\./)+src/(?!contract/|i18n/|model/|editor/task-page/(messages|page-action)$)|^node:',
              message: 'Pages know only the contract.',
            },
          ],
        },
      ],
    },
  },
);

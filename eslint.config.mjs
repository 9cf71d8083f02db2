import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** A folder imports only from rows below its own. */
const LAYERS = [
  ['editor', 'cli'],
  ['run', 'report'],
  ['agent'],
  ['brief', 'recall', 'tasks'],
  ['handoff'],
  ['status'],
  ['work', 'sessions', 'init'],
  ['evidence'],
  ['notes', 'context'],
  ['journal', 'anthropic', 'prefix'],
  ['adapters'],
  ['git'],
  ['base'],
];

const LOCALIZATION = {
  regex: '^@vscode/l10n$|/base/localize$',
  message: 'Only the front ends translate. Return a msg`…` from base/message.ts.',
};
const SDK = { regex: '^@anthropic-ai/', allowTypeImports: true, message: 'Only src/anthropic may load the SDK.' };

const AGENT_IDS = readdirSync(`${import.meta.dirname}/src/adapters`).filter(
  (name) => !/\.|^(?:common|reported)$/.test(name),
);
const ADAPTER = {
  regex: '/adapters/(?!common/|reported/)[^/]+/',
  message: 'Only the registry knows the agents. Add what you need to an interface in src/adapters.',
};

const layerRules = LAYERS.flatMap((row, index) =>
  row.map((folder) => {
    const forbidden = LAYERS.slice(0, index + 1)
      .flat()
      .filter((other) => other !== folder);
    return {
      files: [`src/${folder}/**`],
      rules: {
        'no-restricted-imports': [
          'error',
          {
            paths: folder === 'editor' ? [] : [{ name: 'vscode', message: 'Only src/editor may import vscode.' }],
            patterns: [
              {
                regex: `^(\\.\\./)+(${forbidden.join('|')})/`,
                message: 'A folder imports only from the layers below it.',
              },
              ADAPTER,
              ...(index > 0 ? [LOCALIZATION] : []),
              ...(folder === 'anthropic' ? [] : [SDK]),
            ],
          },
        ],
      },
    };
  }),
);

export default defineConfig(
  { ignores: ['dist/', 'out/', 'test/fixtures/'] },
  js.configs.recommended,
  tseslint.configs.strictTypeChecked,
  {
    languageOptions: { globals: globals.node, parserOptions: { project: './tsconfig.eslint.json' } },
    rules: {
      curly: ['error', 'multi-line'],
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': 'error',
    },
  },
  {
    files: ['src/**'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  layerRules,
  {
    files: ['src/**'],
    ignores: ['src/adapters/*/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        { selector: `Literal[value=/^(${AGENT_IDS.join('|')})$/]`, message: ADAPTER.message },
      ],
    },
  },
  { files: ['src/base/localize.ts'], rules: { 'no-restricted-imports': 'off' } },
  {
    files: ['src/notes/outline/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          paths: [{ name: '../dates', allowImportNames: ['leadingDate'] }, 'vscode'],
          patterns: [
            {
              regex: '^\\.\\./(?!dates$|\\.\\./base/)',
              message: 'The syntax tree goes by layout alone. What depends on words belongs in notes/regroup.ts.',
            },
            LOCALIZATION,
            SDK,
          ],
        },
      ],
    },
  },
  {
    files: ['media/*.js'],
    extends: [tseslint.configs.disableTypeChecked],
    languageOptions: { globals: { ...globals.browser, acquireVsCodeApi: 'readonly' } },
  },
  {
    files: ['**/*.cjs'],
    rules: { '@typescript-eslint/no-require-imports': 'off', '@typescript-eslint/no-deprecated': 'off' },
  },
  {
    // Tests and scripts carry no annotations, so their values are often untyped.
    files: ['test/**', 'scripts/**'],
    rules: Object.fromEntries(
      [
        'no-unsafe-argument',
        'no-unsafe-assignment',
        'no-unsafe-call',
        'no-unsafe-member-access',
        'no-unsafe-return',
        'restrict-template-expressions',
        'restrict-plus-operands',
      ].map((rule) => [`@typescript-eslint/${rule}`, 'off']),
    ),
  },
);

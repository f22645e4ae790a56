import fs from 'node:fs';
import path from 'node:path';
import { codeServer } from '../../scripts/parts';

const pinned = path.join(__dirname, '../agents/node_modules');
const pinnedWide = path.join(__dirname, '../agents/wide/node_modules');
const madeUpKey = 'sk-ant-made-up-for-the-scripted-model-0123456789';

/**
 * An environment built from nothing, in which the pinned agent CLIs trust `directories` and talk only to the scripted
 * model. Nothing of this machine's agents, keys or configuration is in it.
 */
export function agentEnvironment({ home, modelUrl, directories }) {
  const at = (...parts) => path.join(home, ...parts);
  for (const folder of ['.claude', '.codex', '.gemini', '.qwen', '.config/opencode', 'bin'])
    fs.mkdirSync(at(folder), { recursive: true });
  for (const [name, target] of [
    ...['claude', 'codex', 'gemini'].map((name) => [name, path.join(pinned, '.bin', name)]),
    // Its install script, which would put this in `.bin`, also starts it in the installer's own home.
    ['opencode', path.join(pinnedWide, `opencode-${process.platform}-${process.arch}/bin/opencode`)],
    ['node', process.execPath],
  ]) {
    if (!fs.lstatSync(at('bin', name), { throwIfNoEntry: false })) fs.symlinkSync(target, at('bin', name));
  }

  // Qwen Code needs Node 22, which code-server brings along.
  const qwen = `#!/bin/sh\nexec '${codeServer.node}' '${path.join(pinnedWide, '.bin/qwen')}' "$@"\n`;
  if (fs.existsSync(pinnedWide)) fs.writeFileSync(at('bin/qwen'), qwen, { mode: 0o755 });

  const quiet = [
    'DISABLE_AUTOUPDATER',
    'DISABLE_TELEMETRY',
    'DISABLE_ERROR_REPORTING',
    'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC',
    'CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL',
    'OPENCODE_DISABLE_AUTOUPDATE',
    'OPENCODE_DISABLE_DEFAULT_PLUGINS',
    'OPENCODE_DISABLE_LSP_DOWNLOAD',
    'OPENCODE_DISABLE_MODELS_FETCH',
  ];
  const quietly = Object.fromEntries(quiet.map((name) => [name, '1']));
  writeJson(at('.claude/.claude.json'), {
    hasCompletedOnboarding: true,
    hasSeenAutoDefaultNudge: true,
    customApiKeyResponses: { approved: [madeUpKey.slice(-20)] },
    projects: Object.fromEntries(directories.map((folder) => [folder, { hasTrustDialogAccepted: true }])),
  });
  writeJson(at('.claude/settings.json'), { env: quietly, permissions: { defaultMode: 'acceptEdits' } });
  fs.writeFileSync(at('.codex/config.toml'), codexConfig(modelUrl, directories));
  writeJson(at('.gemini/settings.json'), geminiSettings);
  writeJson(
    at('.gemini/trustedFolders.json'),
    Object.fromEntries(directories.map((folder) => [folder, 'TRUST_FOLDER'])),
  );
  writeJson(at('.qwen/settings.json'), qwenSettings(modelUrl));
  writeJson(at('.config/opencode/opencode.json'), openCodeConfig(modelUrl));

  const PATH = [at('bin'), '/usr/bin', '/bin'].join(path.delimiter);
  // An editor asks a log-in shell for its environment, and the system's profile would put this machine's PATH there.
  fs.writeFileSync(at('.bash_profile'), `export PATH='${PATH}'\n`);

  return {
    HOME: home,
    PATH,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    DEVAM_HOME: at('.devam'),
    DEVAM_NO_START: '1',
    CLAUDE_CONFIG_DIR: at('.claude'),
    CLAUDE_CODE_TMPDIR: home,
    ANTHROPIC_API_KEY: madeUpKey,
    ANTHROPIC_BASE_URL: modelUrl,
    CODEX_HOME: at('.codex'),
    SCRIPTED_MODEL_KEY: madeUpKey,
    GEMINI_API_KEY: madeUpKey,
    GOOGLE_GEMINI_BASE_URL: modelUrl,
    // Otherwise it starts twice, the second time with a larger heap.
    GEMINI_CLI_NO_RELAUNCH: '1',
    // OpenCode installs a package for plugins as it starts.
    npm_config_registry: modelUrl,
    npm_config_fetch_retries: '0',
    // Whatever still tries to leave the machine meets the scripted model, which refuses it.
    HTTPS_PROXY: modelUrl,
    NO_PROXY: '127.0.0.1,localhost',
    ...quietly,
  };
}

const writeJson = (file, value) => fs.writeFileSync(file, JSON.stringify(value));

const offline = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
};

const geminiSettings = {
  ...offline,
  general: { ...offline.general, defaultApprovalMode: 'auto_edit' },
  security: { auth: { selectedType: 'gemini-api-key' } },
  model: { name: 'gemini-2.5-pro' },
  tools: { useRipgrep: false },
};

const qwenSettings = (modelUrl) => ({
  ...offline,
  security: { auth: { selectedType: 'anthropic' } },
  model: { name: 'scripted' },
  modelProviders: {
    anthropic: ['scripted', 'other'].map((id) => ({
      id,
      envKey: 'SCRIPTED_MODEL_KEY',
      baseUrl: `${modelUrl}/qwen`,
      generationConfig: { maxRetries: 0, modalities: { image: true } },
    })),
  },
  tools: { approvalMode: 'auto-edit' },
  memory: { enableManagedAutoMemory: false },
  ui: { enableFollowupSuggestions: false },
});

const openCodeModel = {
  limit: { context: 200_000, output: 8000 },
  modalities: { input: ['text', 'image'], output: ['text'] },
};

const openCodeConfig = (modelUrl) => ({
  autoupdate: false,
  share: 'disabled',
  model: 'scripted/scripted',
  enabled_providers: ['scripted'],
  provider: {
    scripted: {
      npm: '@ai-sdk/anthropic',
      options: { baseURL: `${modelUrl}/opencode/v1`, apiKey: madeUpKey },
      models: { scripted: openCodeModel, other: openCodeModel },
    },
  },
  permission: { bash: 'ask' },
});

const codexConfig = (modelUrl, directories) => `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[features]
daemon_updates = false
plugins = false

[model_providers.scripted]
name = "Scripted model"
base_url = "${modelUrl}/v1"
wire_api = "responses"
env_key = "SCRIPTED_MODEL_KEY"
${directories.map((folder) => `\n[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"\n`).join('')}`;

import fs from 'node:fs';
import path from 'node:path';

const pinned = path.join(__dirname, '../agents/node_modules/.bin');
const madeUpKey = 'sk-ant-made-up-for-the-scripted-model-0123456789';

/**
 * An environment built from nothing, in which the pinned agent CLIs trust `directories` and talk only to the scripted
 * model. Nothing of this machine's agents, keys or configuration is in it.
 */
export function agentEnvironment({ home, modelUrl, directories }) {
  const at = (...parts) => path.join(home, ...parts);
  for (const folder of ['.claude', '.codex', 'bin']) fs.mkdirSync(at(folder), { recursive: true });
  for (const [name, target] of [
    ['claude', path.join(pinned, 'claude')],
    ['codex', path.join(pinned, 'codex')],
    ['node', process.execPath],
  ]) {
    if (!fs.existsSync(at('bin', name))) fs.symlinkSync(target, at('bin', name));
  }

  const quiet = [
    'DISABLE_AUTOUPDATER',
    'DISABLE_TELEMETRY',
    'DISABLE_ERROR_REPORTING',
    'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC',
    'CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL',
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
    // Whatever still tries to leave the machine meets the scripted model, which refuses it.
    HTTPS_PROXY: modelUrl,
    NO_PROXY: '127.0.0.1,localhost',
    ...quietly,
  };
}

const writeJson = (file, value) => fs.writeFileSync(file, JSON.stringify(value));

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

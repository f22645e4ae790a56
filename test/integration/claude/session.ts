import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { agentEnvironment } from '../../support/agent-home';
import { keep } from '../../support/keeper';
import { startModel } from '../../support/model/server';
import { repository, scratch } from '../../support/scratch';

/** A repository, a scratch home and a scripted model, in which `start` runs the pinned Claude Code under a keeper. */
export async function claudeWorld({ settings = {}, trusted = true } = {}) {
  const [directory, home, model] = [repository(), scratch(), await startModel()];
  onTestFinished(() => model.close());
  const environment = agentEnvironment({
    home,
    modelUrl: model.url,
    directories: trusted ? [directory] : [],
  });
  const file = path.join(environment.CLAUDE_CONFIG_DIR, 'settings.json');
  fs.writeFileSync(file, JSON.stringify({ ...JSON.parse(fs.readFileSync(file, 'utf8')), ...settings }));

  async function start({ args = [], executable = undefined, ...options } = {}) {
    const settings = { claude: { executable, arguments: args } };
    const session = await keep({ agent: 'claude', directory, environment, settings, ...options });
    const next = (type) => {
      const count = session.all(type).length + 1;
      return () => session.event(type, count);
    };
    return Object.assign(session, {
      reaches: (activity) => session.until(() => session.activity() === activity),
      /** Runs `action`, and returns the first event of a type that comes after it began. */
      async after(action, type) {
        const event = next(type);
        await action();
        return event();
      },
      /** Sends a message, and returns the end of its turn. */
      turn: (text) => session.after(() => session.send(text), 'turn-ended'),
      /** Types a prompt as a person would. */
      async enter(terminal, text) {
        terminal.type(text);
        await session.until(() => terminal.screen().includes(text.slice(-40)));
        terminal.type('\r');
      },
    });
  }

  return {
    directory,
    home,
    model,
    environment,
    start,
    has: (name) => fs.existsSync(path.join(directory, name)),
  };
}

export async function claude({ settings = {}, ...options } = {}) {
  const world = await claudeWorld({ settings });
  return { ...world, session: await world.start(options) };
}

export const pathsOf = ({ changes }) => changes.files.map((file) => file.path);

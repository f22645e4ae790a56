import path from 'node:path';
import { styleText } from 'node:util';
import { Client } from '../../contract/client';
import { connect, type Connection } from '../../contract/connect';
import type { InputOf, OperationName, OutputOf } from '../../contract/devam';
import { languageOf, type Language } from '../../i18n/languages';
import { msg, translator, type Translator } from '../../i18n/phrase';
import type { Environment } from '../../model/agent';
import { DevamError, hasCode, textOf } from '../../model/errors';
import type { Invocation } from '../../model/invocation';
import { jsonText, visible } from '../../model/text';
import type { Log } from '../../platform/log';
import type { Home } from '../../platform/paths';

export interface Installation {
  home: Home;
  version: string;
  /** Where the packaged extension is, when it came with the command line. */
  vsix: string;
  serve(options: {
    log: Log;
    onReady: () => void;
    signal: AbortSignal;
    inBackground: boolean;
  }): Promise<void>;
  /** Starts and stops a `devam serve` that outlives the command. `stop` resolves to whether there was one. */
  background?: { start(): Promise<void>; stop(): Promise<boolean> };
  agents?: TerminalAgent[];
}

/** An agent that has a command of its own, such as `devam claude`. */
export interface TerminalAgent {
  id: string;
  name: string;
  read(args: string[]): Invocation;
  find(environment: Environment): Promise<{ file: string; args: string[] }>;
}

/** What a command knows of the process that it runs in. */
export type Io = Pick<NodeJS.Process, 'stdin' | 'stdout' | 'stderr' | 'env' | 'cwd' | 'exitCode'>;

const startedNotice = msg`Started Devam in the background. \`devam serve --stop\` ends it.`;

/** What every command uses to call the owner and to print. */
export class Shell {
  private connection: Promise<Connection> | undefined;
  private client: Client | undefined;
  private startedOwner = false;

  constructor(
    readonly installation: Installation,
    readonly io: Io,
    private readonly wantsJson: () => boolean,
  ) {}

  get json(): boolean {
    return this.wantsJson();
  }

  /** English with `--json`, which scripts read. */
  get language(): Language {
    const { LC_ALL, LC_MESSAGES, LANG } = this.io.env;
    return this.json ? 'en' : languageOf([LC_ALL, LC_MESSAGES, LANG].find(Boolean));
  }

  readonly t = ((...text: Parameters<Translator>) => translator(this.language)(...text)) as Translator;

  /** With no owner it starts one, or fails at once. A call does this by itself. */
  connect(open = connect): Promise<Connection> {
    return (this.connection ??= this.connectWith(open));
  }

  /** An owner that goes during the call is followed to the next. */
  async call<Name extends OperationName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
    const { home } = this.installation;
    if (!this.client) {
      const connection = await this.connect();
      try {
        return await connection.call(name, input);
      } catch (error) {
        if (!hasCode(error, 'unreachable')) throw error;
      }
    }
    this.client ??= new Client({ home, caller: () => this.caller });
    return this.client.call(name, input);
  }

  /** Prints `value` with `--json`, and otherwise the lines. They may hold colour, so agents' text must be `visible`. */
  print(value: unknown, lines: () => string | string[]): void {
    const text = this.json ? jsonText(value, 2) : [lines()].flat().join('\n');
    if (text) this.io.stdout.write(`${text}\n`);
  }

  /** Prints each item's lines, or `none` for an empty list. */
  printList<Item>(
    items: Item[],
    lines: (item: Item, t: Translator) => string | string[],
    none: string,
  ): void {
    this.print(items, () => (items.length > 0 ? items.flatMap((item) => lines(item, this.t)) : none));
  }

  warn(...lines: string[]): void {
    for (const line of lines) this.io.stderr.write(`${visible(line)}\n`);
  }

  /** Prints why a command failed, and returns its exit status. */
  report(error: unknown): number {
    const code = error instanceof DevamError ? error.code : 'internal';
    const message = this.t(textOf(error));
    this.io.stderr.write(
      this.json ? `${JSON.stringify({ error: { code, message } })}\n` : `devam: ${visible(message)}\n`,
    );
    if (code === 'no-owner') return exitCodes.noOwner;
    return code === 'bad-input' || code === 'too-large' ? exitCodes.usage : exitCodes.failed;
  }

  /** A path that the person typed, as an absolute one. */
  resolve(file = '.'): string {
    return path.resolve(this.io.cwd(), file);
  }

  async close(): Promise<void> {
    // With --json, standard error of a failed command holds the error and nothing else.
    if (this.startedOwner && this.json && !this.io.exitCode) this.warn(this.t(startedNotice));
    this.client?.close();
    (await this.connection?.catch(() => undefined))?.close();
  }

  private get caller(): InputOf<'caller.hello'> {
    return {
      channel: 'cli',
      trusted: true,
      insideRun: Boolean(this.io.env.DEVAM_RUN),
      language: this.language,
    };
  }

  private async connectWith(open: typeof connect): Promise<Connection> {
    const {
      caller,
      installation: { home, background },
    } = this;
    const connection = await open(home, caller).catch(async (error: unknown) => {
      // An owner that a run started would have that run's environment, and end with it.
      if (!hasCode(error, 'no-owner') || !background || caller.insideRun || this.io.env.DEVAM_NO_START)
        throw error;
      await background.start();
      this.startedOwner = true;
      if (!this.json) this.warn(this.t(startedNotice));
      return open(home, caller);
    });
    connection.onEvent((event) => {
      if (event.type === 'progress' && !this.json) this.warn(event.text);
    });
    return connection;
  }
}

/** Colours `text` if the terminal wants colour, and always escapes its control characters. */
export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  const wanted = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return wanted ? styleText(style, visible(text)) : visible(text);
}

/** Scripts rely on these. A question from `devam say` is an answer like any other, and exits with 0. */
export const exitCodes = { failed: 1, usage: 2, noOwner: 3 } as const;

/** The id of the project that holds the current directory. */
export async function currentProject(shell: Shell): Promise<string> {
  const folder = shell.io.cwd();
  const project = await shell.call('project.find', { folder });
  if (project) return project.id;
  throw new DevamError(
    'not-found',
    msg`${folder} is not in any of Devam's projects. Run this in one that is.`,
  );
}

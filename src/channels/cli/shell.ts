import path from 'node:path';
import { styleText } from 'node:util';
import { Client } from '../../contract/client';
import { connect, type Connection } from '../../contract/connect';
import type { InputOf, OperationName, OutputOf } from '../../contract/devam';
import { DevamError, hasCode } from '../../model/errors';
import { jsonText, visible } from '../../model/text';
import type { Log } from '../../platform/log';
import type { Home } from '../../platform/paths';

export interface Installation {
  home: Home;
  version: string;
  /** Where the packaged extension is, when it came with the command line. */
  vsix: string;
  serve(options: { log: Log; onReady: () => void; signal: AbortSignal }): Promise<void>;
}

/** What a command knows of the process that it runs in. */
export type Io = Pick<NodeJS.Process, 'stdin' | 'stdout' | 'stderr' | 'env' | 'cwd' | 'exitCode'>;

/** What every command needs: the way to the owner, and the way to print. */
export class Shell {
  private connection: Promise<Connection> | undefined;
  private client: Client | undefined;

  constructor(
    readonly installation: Installation,
    readonly io: Io,
    private readonly wantsJson: () => boolean,
  ) {}

  get json(): boolean {
    return this.wantsJson();
  }

  /** With no owner it fails at once. An owner that goes during the call is followed to the next. */
  async call<Name extends OperationName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
    const { home } = this.installation;
    const caller = { channel: 'cli', trusted: true, insideRun: Boolean(this.io.env.DEVAM_RUN) } as const;
    if (!this.client) {
      const connection = await (this.connection ??= connect(home, caller).then((opened) =>
        this.listen(opened),
      ));
      try {
        return await connection.call(name, input);
      } catch (error) {
        if (!hasCode(error, 'unreachable')) throw error;
      }
    }
    this.client ??= new Client({ home, caller: () => caller });
    return this.client.call(name, input);
  }

  /** Prints `value` with `--json`, and otherwise the lines. They may hold colour, so agents' text must be `visible`. */
  print(value: unknown, lines: () => string | string[]): void {
    const text = this.json ? jsonText(value, 2) : [lines()].flat().join('\n');
    if (text) this.io.stdout.write(`${text}\n`);
  }

  warn(text: string): void {
    this.io.stderr.write(`${visible(text)}\n`);
  }

  /** A path that the person typed, as an absolute one. */
  resolve(file: string): string {
    return path.resolve(this.io.cwd(), file);
  }

  async close(): Promise<void> {
    this.client?.close();
    (await this.connection?.catch(() => undefined))?.close();
  }

  private listen(connection: Connection): Connection {
    connection.onEvent((event) => {
      if (event.type === 'progress' && !this.json) this.warn(event.text);
    });
    return connection;
  }
}

/** Colour for a terminal that wants it. `text` is made harmless either way. */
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
  throw new DevamError('not-found', `${folder} is not in any of Devam's projects. Run this in one that is.`);
}

import {
  AbstractMessageReader,
  AbstractMessageWriter,
  createMessageConnection,
  ErrorCodes,
  ResponseError,
  type DataCallback,
  type Message,
} from 'vscode-jsonrpc/node';
import type { RawData, WebSocket } from 'ws';
import * as z from 'zod';
import { msg } from '../i18n/phrase';
import { DevamError, ErrorCode, messageOf, parse } from '../model/errors';

/** What one side of a connection can be asked, each with the shape of its input and of its answer. */
export type Operations = Record<string, { input: z.ZodType; output: z.ZodType }>;

export type Input<O extends Operations, Name extends keyof O> = z.input<O[Name]['input']>;
export type Parsed<O extends Operations, Name extends keyof O> = z.output<O[Name]['input']>;
export type Output<O extends Operations, Name extends keyof O> = z.output<O[Name]['output']>;

export type Handlers<O extends Operations> = {
  [Name in keyof O]: (input: Parsed<O, Name>) => Output<O, Name> | Promise<Output<O, Name>>;
};

export interface Peer<Theirs extends Operations> {
  /** Rejects with the other side's `DevamError`, or with `unreachable` when the connection ends first. */
  call<Name extends keyof Theirs & string>(
    name: Name,
    input: Input<Theirs, Name>,
  ): Promise<Output<Theirs, Name>>;
  closed: Promise<void>;
  close(): void;
}

/** JSON-RPC in both directions over one socket, with everything that arrives checked against its schema. */
export function createRpcPeer<Ours extends Operations, Theirs extends Operations>(
  socket: WebSocket,
  sides: { ours: Ours; handlers: Handlers<Ours>; theirs: Theirs },
): Peer<Theirs> {
  const connection = createMessageConnection(new FrameReader(socket), new FrameWriter(socket));

  connection.onRequest(async (name, input) => {
    try {
      const operation = Object.hasOwn(sides.ours, name) ? sides.ours[name] : undefined;
      if (!operation) {
        throw new DevamError('version', msg`The running Devam does not know "${name}". Update or reload it.`);
      }
      const handle = sides.handlers[name] as (input: unknown) => unknown;
      return (await handle(parse(operation.input, input, msg`The request "${name}"`))) ?? null;
    } catch (error) {
      const code = error instanceof DevamError ? error.code : 'internal';
      return new ResponseError(ErrorCodes.InternalError, messageOf(error), code);
    }
  });
  connection.listen();
  socket.resume();

  return {
    async call(name, input) {
      let answer: unknown;
      try {
        answer = await connection.sendRequest(name, input);
      } catch (error) {
        const code = ErrorCode.safeParse(error instanceof ResponseError ? error.data : undefined);
        throw code.success
          ? new DevamError(code.data, messageOf(error))
          : new DevamError('unreachable', msg`The connection ended during "${name}".`, { cause: error });
      }
      const { output } = sides.theirs[name] as Operations[string];
      return parse(output, answer ?? undefined, msg`The answer to "${name}"`) as Output<Theirs, typeof name>;
    },
    closed: new Promise((resolve) => {
      socket.once('close', () => {
        connection.dispose();
        resolve();
      });
    }),
    close: () => socket.terminate(),
  };
}

/** vscode-jsonrpc acts on `$/` methods itself, and throws when their parameters are malformed. */
const Method = z.string().refine((name) => !name.startsWith('$/'));
const Frame = z.looseObject({ jsonrpc: z.literal('2.0'), method: Method.optional() });

class FrameReader extends AbstractMessageReader {
  constructor(private readonly socket: WebSocket) {
    super();
  }

  listen(deliver: DataCallback) {
    const read = (data: RawData) => {
      let frame: Message;
      try {
        frame = Frame.parse(JSON.parse((data as Buffer).toString()));
      } catch {
        const error = { code: ErrorCodes.ParseError, message: 'A frame must be one JSON-RPC message.' };
        this.socket.send(JSON.stringify({ jsonrpc: '2.0', id: null, error }));
        return;
      }
      deliver(frame);
    };
    this.socket.on('message', read);
    return { dispose: () => void this.socket.off('message', read) };
  }
}

class FrameWriter extends AbstractMessageWriter {
  constructor(private readonly socket: WebSocket) {
    super();
  }

  /** A send on a closed socket is dropped: its `close` event rejects whatever waits for an answer. */
  write(message: Message): Promise<void> {
    this.socket.send(JSON.stringify(message), () => undefined);
    return Promise.resolve();
  }

  end(): void {
    this.socket.close();
  }
}

import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { WebSocket, WebSocketServer } from 'ws';
import * as z from 'zod';
import { msg } from '../i18n/phrase';
import { DevamError, messageOf } from '../model/errors';
import { newId, newToken, sameToken } from './ids';
import { makePrivateDirectory } from './paths';

/** A local socket and its secrets. Anyone who can read this can act as the user, so it is kept in private files only. */
export const Address = z.object({
  socket: z.string(),
  token: z.string(),
  /** What the server answers the token with. On Windows any user can take the name of a pipe that has closed. */
  proof: z.string().optional(),
});
export type Address = z.infer<typeof Address>;

export interface SocketServer {
  address: Address;
  close(): void;
}

const proofHeader = 'devam-proof';
const largestFrame = 256 * 1024 * 1024;

/** A stopped process still accepts connections, so only the handshake shows that someone is there. */
const handshakeMs = 5000;

/** Listens on a private socket. A caller with the right token is handed to the route that it asked for. */
export async function listenOnSocket(
  routes: Record<string, (socket: WebSocket) => void>,
): Promise<SocketServer> {
  const address = { socket: newSocketPath(), token: newToken(), proof: newToken() };
  const sockets = new WebSocketServer({ noServer: true, maxPayload: largestFrame });
  sockets.on('headers', (headers) => headers.push(`${proofHeader}: ${address.proof}`));
  const server = http.createServer((_request, response) => response.writeHead(426).end());

  server.on('upgrade', (request, stream, head) => {
    stream.on('error', () => stream.destroy());
    const route = Object.entries(routes).find(([name]) => `/${name}` === request.url)?.[1];
    if (!sameToken(request.headers.authorization, `Bearer ${address.token}`)) {
      stream.end('HTTP/1.1 401 Unauthorized\r\n\r\n');
    } else if (!route) {
      stream.end('HTTP/1.1 404 Not Found\r\n\r\n');
    } else {
      sockets.handleUpgrade(request, stream, head, (socket) => route(closingOnError(socket)));
    }
  });
  await once(server.listen(address.socket), 'listening');

  return {
    address,
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.closeAllConnections();
      server.close();
    },
  };
}

/**
 * Connects to one route of a server. The socket comes back paused, so that nothing the other side sends first is
 * missed: add listeners, then call `resume()`.
 */
export function connectToSocket(address: Address, route: string): Promise<WebSocket> {
  // VS Code sends every request to the user's proxy unless it names a socket file, so the URL names a made-up one.
  // The real one goes by `createConnection`, since a URL cannot hold every path.
  const socket = new WebSocket(`ws+unix:/devam:/${route}`, {
    createConnection: () => net.connect(address.socket),
    headers: { authorization: `Bearer ${address.token}` },
    maxPayload: largestFrame,
    perMessageDeflate: false,
  });
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => socket.terminate(), handshakeMs);
    socket.once('upgrade', ({ headers }) => {
      if (address.proof && headers[proofHeader] !== address.proof) socket.terminate();
    });
    socket.once('open', () => {
      clearTimeout(timer);
      socket.pause();
      resolve(socket);
    });
    closingOnError(socket).once('error', (error) => {
      clearTimeout(timer);
      const code = error.message.endsWith(' 404') ? 'version' : 'unreachable';
      reject(
        new DevamError(code, msg`No answer at ${address.socket}: ${messageOf(error)}`, { cause: error }),
      );
    });
  });
}

/** A fresh name in a short private folder: Node silently truncates socket paths at 104 to 108 bytes. */
export function newSocketPath(): string {
  if (process.platform === 'win32') return `\\\\.\\pipe\\devam-${newId()}`;
  const uid = process.getuid?.() ?? 0;
  const parent = Buffer.byteLength(os.tmpdir()) <= 60 ? os.tmpdir() : '/tmp';
  const directory = makePrivateDirectory(path.join(parent, `devam-${uid}`));
  const stat = fs.lstatSync(directory);
  if (!stat.isDirectory() || stat.uid !== uid || (stat.mode & 0o077) !== 0) {
    throw new DevamError(
      'refused',
      msg`${directory} is not private to you. Remove it, or point TMPDIR elsewhere.`,
    );
  }
  return path.join(directory, newId());
}

/** Removes the socket file that a killed process left. A named pipe goes with its process. */
export function removeSocket(socket: string): void {
  if (process.platform === 'win32') return;
  if (fs.lstatSync(socket, { throwIfNoEntry: false })?.isSocket()) fs.rmSync(socket, { force: true });
}

function closingOnError(socket: WebSocket): WebSocket {
  return socket.on('error', () => socket.terminate());
}

import type { ErrorCode } from '../model/errors';

/**
 * What the web page and its server agree on. Every path is relative to the page.
 *
 *     POST api/pair        {code, name}  ->  {token}
 *     POST api/call/NAME   the operation's input  ->  {answer}
 *     GET  api/events      server-sent events, each an `OwnerEvent`
 *     POST api/unpair
 *     GET  api/device      ->  `DeviceState`
 *     POST api/push        {subscription}, or {} for no more pushes
 *     GET  api/terminal?task=N&run=M   a WebSocket with the frames of `terminal.ts`, and the protocols [terminalProtocol, token]
 */

/** What a device may do. A `changed` event without tasks follows any change to it. */
export interface DeviceState {
  name: string;
  terminal: boolean;
  /** Whether it has subscribed to pushes. */
  push: boolean;
  /** The `applicationServerKey` to subscribe with. */
  pushKey: string;
}

export const terminalProtocol = 'devam';
export const terminalCloseCodes = { ended: 4000, unpaired: 4001, notGranted: 4003, notLive: 4004 } as const;

/** The body of any answer but a success. Status 401 means that the device is not paired, or that its pairing `expired`. */
export interface RefusalBody {
  error: { code: ErrorCode; message: string; expired?: true };
}

/** A device that has not called for this long must be paired again. */
export const deviceIdleDays = 30;

/** Not `Authorization`, which a tunnel's own log-in may use, and not a cookie, which every port of a host is sent. */
export const tokenHeader = 'x-devam-token';
export const timeZoneHeader = 'x-devam-time-zone';
/** The language that the page is shown in, so that Devam's sentences match it. */
export const languageHeader = 'x-devam-language';

/** Proxies drop a stream that is silent for a minute, and a page takes two missed beats to mean a dead line. */
export const heartbeatMs = 10_000;

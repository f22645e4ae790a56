import * as z from 'zod';
import { Id, Time } from '../../model/values';
import { operation } from './operation';

/** Where a device reaches the page, perhaps with a path: `https://laptop.example.ts.net/devam/`. */
const PageAddress = z.url({ protocol: /^https?$/, error: 'it must be an http or https URL' }).max(500);

export const mostPublicAddresses = 8;

export const WebSettings = z.object({
  on: z.boolean(),
  /** The interface to listen on. Anything but loopback comes with a warning. */
  host: z.union([z.ipv4(), z.ipv6()], { error: 'it must be an IP address, such as 127.0.0.1' }),
  /** 0 has Devam choose a free one, which it then keeps. */
  port: z.number().int().min(0).max(65_535),
  /** The tunnels and proxies that lead to the page, the preferred one first. */
  publicAddresses: z.array(PageAddress).max(mostPublicAddresses),
});
export type WebSettings = z.infer<typeof WebSettings>;

export const WebStatus = WebSettings.extend({
  /** The page as this machine reaches it. Absent unless it is being served. */
  address: z.string().optional(),
  /** Why it is not being served although it is on. */
  problem: z.string().optional(),
  warnings: z.array(z.string()),
});
export type WebStatus = z.infer<typeof WebStatus>;

export const Pairing = z.object({
  /** Opens the page and pairs, once. The code is in its fragment, which browsers send to no server. */
  url: z.string(),
  /** The same code, for typing into the page. */
  code: z.string(),
  expiresAt: Time,
  /** `url` as a QR code with its margin: rows of modules, `true` for dark. */
  qr: z.array(z.array(z.boolean())),
  warnings: z.array(z.string()),
});
export type Pairing = z.infer<typeof Pairing>;

export const Device = z.object({
  id: Id,
  name: z.string(),
  pairedAt: Time,
  seenAt: Time,
  /** It may see and type in the agents' live terminals. */
  terminal: z.boolean().default(false),
});
export type Device = z.infer<typeof Device>;

/** Where a browser's push service takes messages for it. Plain HTTP is only for a service on this machine. */
export const PushSubscription = z.object({
  endpoint: z
    .url()
    .max(2000)
    .regex(/^(https:\/\/|http:\/\/127\.0\.0\.1:\d+\/)/, 'it must be an https URL'),
  keys: z.object({ p256dh: z.base64url().length(87), auth: z.base64url().min(22).max(100) }),
});
export type PushSubscription = z.infer<typeof PushSubscription>;

/** All of these are the person's own, at the desk: a run, an MCP client and a remote channel are refused. */
export const webOperations = {
  'web.status': operation({}, WebStatus),
  /** Changes what is named. If the page cannot be served that way, it fails and everything stays as it was. */
  'web.configure': operation(WebSettings.partial().shape, WebStatus),
  /** Turns the page on and makes a code in place of any earlier one. `publicAddress` becomes the preferred one. */
  'web.pair': operation({ publicAddress: PageAddress.optional() }, Pairing),
  /** Oldest first, without those that have expired. */
  'device.list': operation({}, z.array(Device)),
  /** Taking the grant back closes the terminals that it has open. */
  'device.terminal': operation({ device: Id, allow: z.boolean() }, Device),
  /** Its token stops working, and its open pages are cut off. */
  'device.revoke': operation({ device: Id }, Device),
};

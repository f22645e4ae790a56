import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/parts';

// Apart from `browser.ts`, since a benchmark cannot load Vitest.

/** Real Chromium, which can reach nothing but loopback. Whoever launches it closes it. */
export function launchBrowser() {
  return chromium.launch({
    executablePath: findChromium(),
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
}

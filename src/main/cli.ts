#!/usr/bin/env node
import path from 'node:path';
import { version } from '../../package.json';
import { runCommandLine } from '../channels/cli/command-line';
import { findHome, loadBundle } from '../platform/paths';
import type * as OwnerModule from './owner';

const home = findHome();

void runCommandLine(
  process.argv,
  {
    home,
    version,
    vsix: path.join(__dirname, '../devam.vsix'),
    serve: (options) =>
      (loadBundle('owner.js') as typeof OwnerModule).serve({ ...options, home, dist: __dirname }),
  },
  process,
);

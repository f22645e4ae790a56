#!/usr/bin/env node
import { version } from '../../package.json';
import { runCommandLine } from '../channels/cli/command-line';
import { findHome } from '../platform/home';
import { loadBeside } from './owning/load-beside';
import type * as OwnerModule from './owner';

const home = findHome();

void runCommandLine(process.argv, {
  home,
  version,
  serve: (options) =>
    (loadBeside('owner.js') as typeof OwnerModule).serve({ ...options, home, dist: __dirname }),
});

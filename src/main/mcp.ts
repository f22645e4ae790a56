import { version } from '../../package.json';
import { serveMcp } from '../channels/mcp/serve-mcp';
import { runTokenVariable } from '../contract/operations/mcp';
import { findHome } from '../platform/paths';

/** For `devam mcp`, which loads this file only when it is asked for. */
export { serveMcp };

if (require.main === module)
  void serveMcp({ home: findHome(), version }, { runToken: process.env[runTokenVariable] ?? '' });

import { version } from '../../package.json';
import { serveMcp } from '../channels/mcp/serve-mcp';
import { runTokenVariable } from '../contract/operations/mcp';
import { findHome } from '../platform/paths';

// For an agent that cannot reach the tools in its keeper.
serveMcp({ home: findHome(), version }, { runToken: process.env[runTokenVariable] ?? '' });

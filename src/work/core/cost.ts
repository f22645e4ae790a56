import type * as Prices from '@pydantic/genai-prices';
import type { Usage } from '../../model/turn';

/** Long requests cost more for each token. A turn sums many requests, so it is priced as copies of one of this size. */
const typicalInput = 100_000;

/** `usage` with a cost: the agent's own, or else an estimate from the list prices of its model at the time `at`. */
export function withCost(usage: Usage, at: number): Usage {
  if (usage.costUsd !== undefined || usage.model === undefined) return usage;
  const copies = Math.max(1, usage.input / typicalInput);
  const cached = Math.min(usage.cached, usage.input);
  const share = (tokens: number) => Math.floor(tokens / copies);
  const tokens = {
    input_tokens: share(usage.input),
    cache_read_tokens: share(cached),
    cache_write_tokens: share(Math.min(usage.cacheWritten ?? 0, usage.input - cached)),
    output_tokens: share(usage.output),
  };
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- its table would slow every owner's start
  const { calcPrice } = require('@pydantic/genai-prices') as typeof Prices;
  const price = calcPrice(tokens, usage.model, { timestamp: new Date(at) });
  return price ? { ...usage, costUsd: price.total_price * copies, estimated: true } : usage;
}

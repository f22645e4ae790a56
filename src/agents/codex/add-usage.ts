import type { Usage } from '../../model/turn';

/** Codex counts each request to the model, and a turn makes many. */
export function addUsage(sum: Usage | undefined, { input, cached, output }: Usage): Usage {
  return {
    input: input + (sum?.input ?? 0),
    cached: cached + (sum?.cached ?? 0),
    output: output + (sum?.output ?? 0),
  };
}

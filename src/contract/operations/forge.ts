import * as z from 'zod';
import { Issue, PullRequestSummary, WebAddress } from '../../model/forge';
import { Id, Ordinal } from '../../model/values';
import { aTask, Nothing, operation } from './operation';

/** The variables that say where GitHub is and who calls it. Any other is dropped. */
export const ForgeVariables = z
  .object({
    GH_TOKEN: z.string(),
    GH_ENTERPRISE_TOKEN: z.string(),
    GH_HOST: z.string(),
    GH_REPO: z.string(),
    GITHUB_API_URL: z.string(),
    GITHUB_REPOSITORY: z.string(),
  })
  .partial();
export type ForgeVariables = z.infer<typeof ForgeVariables>;

/** A terminal passes its own, which the owner then holds in memory only. */
const fromTerminal = { variables: ForgeVariables.optional() };
const aCheckout = { directory: z.string(), ...fromTerminal };

/** All are for the desk alone. Each may fail with `log-in`, `offline` or `rate-limited`. */
export const forgeOperations = {
  /** The host that the checkout's repository is on, or that `issue` is on if that is a URL. It asks no server. */
  'forge.host': operation({ ...aCheckout, issue: z.string().optional() }, z.string()),
  /** Gives the owner a token for one host, such as `github.com`, until it stops owning. Without one, takes it back. */
  'forge.logIn': operation({ host: z.string(), token: z.string().optional() }, Nothing),

  /** Open issues, the latest first. Titles are strangers' words. `task` is an open one that began from it. */
  'issue.list': operation(
    aCheckout,
    z.array(
      z.object({
        number: Ordinal,
        url: WebAddress,
        title: z.string(),
        author: z.string(),
        labels: z.array(z.string()),
        task: Ordinal.optional(),
      }),
    ),
  ),
  /** Reads an issue by its number or URL. `issue` and `prompt` are for `task.create`, and `text` is what the person adds. */
  'issue.read': operation(
    { ...aCheckout, issue: z.string(), text: z.string().optional() },
    z.object({ issue: Issue, prompt: z.string() }),
  ),

  /** Commits the task's changes, pushes them, and opens its pull request or updates the one that it has. */
  'pr.open': operation(
    { id: Id, ...aTask, draft: z.boolean().optional(), base: z.string().optional(), ...fromTerminal },
    z.object({
      pullRequest: PullRequestSummary,
      created: z.boolean(),
      summary: z.string(),
      warnings: z.array(z.string()),
    }),
  ),
  /** Reads the task's pull request now, with its checks and comments. The owner also does so by itself. */
  'pr.refresh': operation({ ...aTask, ...fromTerminal }, PullRequestSummary.optional()),
};

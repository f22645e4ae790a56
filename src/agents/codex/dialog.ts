import * as z from 'zod';
import { msg, type Text } from '../../i18n/phrase';
import type { Answer, Ask, Choice } from '../../model/approval';
import { maybe, pathsOf, type FileEdit, type Params } from './protocol';

/** One of Codex's requests to the person, in Devam's words, with the way back to Codex's. */
export interface Dialog {
  ask: Ask;
  /** The response that means `answer`, or `undefined` when the answer does not fit the question. */
  response(answer: Answer): Params | undefined;
  /** What the TUI's response meant, where that can be told. */
  meaning(response: unknown): Answer | undefined;
}

/** `undefined` for what the TUI answers without the person. A request that cannot be read is left to the terminal. */
export function readDialog(method: string, params: Params, edits?: FileEdit[]): Dialog | undefined {
  switch (method) {
    case 'item/commandExecution/requestApproval':
      return command(params) ?? inTerminal(msg`Codex asks to run a command.`);
    case 'item/fileChange/requestApproval':
      return files(params, edits) ?? inTerminal(msg`Codex asks to change files.`);
    case 'item/tool/requestUserInput':
      return questions(params) ?? inTerminal(msg`Codex asks a question.`);
    case 'item/permissions/requestApproval':
      return permissions(params) ?? inTerminal(msg`Codex asks for more permissions.`);
    case 'mcpServer/elicitation/request':
      return elicitation(params);
    default:
      return /approval|elicit|input/i.test(method) ? inTerminal(msg`Codex asks for something.`) : undefined;
  }
}

const Command = z.object({
  kind: z.literal(['command', 'humanCommand']).optional(),
  command: z.string(),
  cwd: z.string(),
  reason: maybe(z.string()),
  proposedExecpolicyAmendment: maybe(z.array(z.string()).min(1)),
});

function command(params: Params): Dialog | undefined {
  const request = Command.safeParse(params).data;
  if (!request) return undefined;
  const grants = [params.networkApprovalContext, params.additionalPermissions].filter(Boolean);
  const reasons = [request.reason, ...grants.map((grant) => `It also asks for ${JSON.stringify(grant)}`)];
  const reason = reasons.filter(Boolean).join('\n') || undefined;
  const words = grants.length === 0 ? request.proposedExecpolicyAmendment : undefined;
  const always = words && { kind: 'prefix' as const, words };
  return withChoices({ kind: 'command', command: request.command, directory: request.cwd, reason, always });
}

function files({ grantRoot }: Params, edits: FileEdit[] = []): Dialog | undefined {
  // With `grantRoot`, a yes would allow more than the preview shows.
  if (edits.length === 0 || grantRoot) return undefined;
  const paths = pathsOf(edits);
  return withChoices({
    kind: 'files',
    paths,
    preview: edits.map(preview).join('\n'),
    always: { kind: 'files', paths },
  });
}

/** Codex gives a hunk for an edit, and the bare contents for a file that is added or deleted. */
function preview({ path, kind, diff }: FileEdit): string {
  const text = diff.replace(/\n$/, '');
  if (kind.type === 'add') return `--- /dev/null\n+++ ${path}\n${text.replace(/^/gm, '+')}`;
  if (kind.type === 'delete') return `--- ${path}\n+++ /dev/null\n${text.replace(/^/gm, '-')}`;
  return `--- ${path}\n+++ ${kind.move_path ?? path}\n${text}`;
}

const Decision = z.object({ decision: z.union([z.string(), z.record(z.string(), z.unknown())]) });

/** Codex is never sent a choice that lasts, which it would write to the person's rules. Devam keeps those itself. */
const choices: Choice[] = [
  { decision: 'allow', label: String(msg`Allow once`) },
  { decision: 'deny', label: String(msg`Deny`) },
  { decision: 'deny', id: 'cancel', label: String(msg`Deny and end the turn`) },
];

function withChoices(ask: Ask): Dialog {
  return {
    ask: { ...ask, choices },
    response(answer) {
      if (answer.decision === 'choose') return undefined;
      return {
        decision: answer.decision === 'allow' ? 'accept' : answer.choice === 'cancel' ? 'cancel' : 'decline',
      };
    },
    meaning(response) {
      const decision = Decision.safeParse(response).data?.decision;
      return verdict(typeof decision === 'object' ? Object.keys(decision)[0] : decision);
    },
  };
}

const Questions = z.object({
  questions: z.array(
    z.object({
      id: z.string(),
      question: z.string(),
      // A secret must not reach the record or a chat.
      isSecret: z.literal(false).optional(),
      options: z.array(z.object({ label: z.string(), description: maybe(z.string()) })).nullish(),
    }),
  ),
});
const Choices = z.object({ answers: z.record(z.string(), z.object({ answers: z.array(z.string()) })) });

function questions(params: Params): Dialog | undefined {
  const asked = Questions.safeParse(params).data?.questions;
  if (!asked?.length) return undefined;
  return {
    ask: {
      kind: 'questions',
      questions: asked.map(({ question, options }) => ({
        text: question,
        options: options ?? [],
        multiple: false,
      })),
    },
    response(answer) {
      if (answer.decision === 'deny') return { answers: {} };
      if (answer.decision === 'allow' || answer.choices.length !== asked.length) return undefined;
      return {
        answers: Object.fromEntries(asked.map(({ id }, at) => [id, { answers: answer.choices[at] }])),
      };
    },
    meaning(response) {
      const answers = Choices.safeParse(response).data?.answers;
      return answers && { decision: 'choose', choices: asked.map(({ id }) => answers[id]?.answers ?? []) };
    },
  };
}

const Permissions = z.object({ permissions: z.record(z.string(), z.unknown()), reason: maybe(z.string()) });

function permissions(params: Params): Dialog | undefined {
  const request = Permissions.safeParse(params).data;
  if (!request) return undefined;
  return {
    ask: { kind: 'tool', tool: 'request_permissions', input: JSON.stringify(request) },
    response: either({ permissions: request.permissions, scope: 'turn' }, { permissions: {}, scope: 'turn' }),
    meaning: () => undefined,
  };
}

const McpCall = z.object({
  serverName: z.string(),
  _meta: z.object({
    codex_approval_kind: z.literal('mcp_tool_call'),
    tool_name: z.string(),
    /** Present when Codex offers to remember the answer. */
    persist: z.unknown().optional(),
    tool_params: z.unknown().optional(),
  }),
});
const Action = z.object({ action: z.string() });

/** Either Codex's own question about an MCP tool, or a server's form, which only the TUI can show. */
function elicitation(params: Params): Dialog {
  const call = McpCall.safeParse(params).data;
  if (!call) {
    const message = typeof params.message === 'string' ? `: ${params.message}` : ' for something.';
    return inTerminal(`An MCP server asks${message}`);
  }
  const { tool_name, tool_params = {}, persist } = call._meta;
  const tool = `${call.serverName}.${tool_name}`;
  return {
    ask: {
      kind: 'tool',
      tool,
      input: JSON.stringify(tool_params),
      always: persist ? { kind: 'tool', tool } : undefined,
    },
    response: either({ action: 'accept', content: null }, { action: 'decline', content: null }),
    meaning: (response) => verdict(Action.safeParse(response).data?.action),
  };
}

function inTerminal(description: Text): Dialog {
  return {
    ask: { kind: 'terminal', description: String(description) },
    response: () => undefined,
    meaning: () => undefined,
  };
}

const either = (allow: Params, deny: Params) => (answer: Answer) =>
  ({ allow, deny, choose: undefined })[answer.decision];

function verdict(word = ''): Answer | undefined {
  if (word.startsWith('accept')) return { decision: 'allow' };
  return word === 'decline' || word === 'cancel' ? { decision: 'deny' } : undefined;
}

import path from 'node:path';
import type {
  PermissionOption,
  RequestPermissionRequest,
  RequestPermissionResponse,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { msg } from '../../i18n/phrase';
import { always, type Answer, type Ask, type Choice } from '../../model/approval';
import type { AcpAgent } from './definition';
import { commandOf, diffOf, diffsIn, inputOf, pathsOf, textIn } from './tool-calls';

/** Qwen Code asks its questions as a request for permission, and takes the answers beside the outcome. */
const QwenQuestions = z.array(
  z.object({
    question: z.string(),
    options: z.array(z.object({ label: z.string(), description: z.string().optional() })),
    multiSelect: z.boolean().catch(false),
  }),
);

/** A request for permission as Devam asks it, and the response for each answer. `call` is all that is known of its tool call. */
export function readRequest(
  agent: AcpAgent,
  { options }: RequestPermissionRequest,
  call: ToolCallUpdate,
  directory: string,
) {
  const allowOnce = options.find(({ kind }) => kind === 'allow_once');
  const rejectOnce = options.find(({ kind }) => kind === 'reject_once');
  const others = options.filter(
    (option) => option !== allowOnce && option !== rejectOnce && !agent.savedOptions?.test(option.optionId),
  );
  // OpenCode has an option with the id that Devam's own rules have.
  const idOf = ({ optionId }: PermissionOption) => (optionId === always ? `agent-${optionId}` : optionId);
  const choicesTo = (decision: Choice['decision']) =>
    others
      .filter(({ kind }) => kind.startsWith('allow') === (decision === 'allow'))
      .map((option) => ({ decision, id: idOf(option), label: option.name }));
  const choices: Choice[] = [
    ...(allowOnce ? [{ decision: 'allow' as const, label: allowOnce.name }] : []),
    ...choicesTo('allow'),
    { decision: 'deny', label: rejectOnce?.name ?? String(msg`Deny`) },
    ...choicesTo('deny'),
  ];

  const subject = subjectOf(agent, call, directory);
  const allowsRules = allowOnce && options.some(({ kind }) => kind === 'allow_always');
  const ask: Ask =
    subject.kind === 'questions'
      ? subject
      : { ...subject, choices, always: allowsRules ? subject.always : undefined };

  function responseTo(answer: Answer | undefined): RequestPermissionResponse & { answers?: object } {
    const named = answer && 'choice' in answer && others.find((option) => idOf(option) === answer.choice);
    const option = answer && (named || (answer.decision === 'deny' ? rejectOnce : allowOnce));
    if (!option) return { outcome: { outcome: 'cancelled' } };
    const outcome = { outcome: 'selected' as const, optionId: option.optionId };
    if (answer.decision !== 'choose') return { outcome };
    return {
      outcome,
      answers: Object.fromEntries(answer.choices.map((labels, at) => [at, labels.join(', ')])),
    };
  }

  return { ask, responseTo };
}

/** A rule is offered only where Devam knows exactly what is asked. A title alone could stand for anything. */
function subjectOf(agent: AcpAgent, call: ToolCallUpdate, directory: string): Ask {
  const words = textIn(call);
  const questions = QwenQuestions.safeParse(call._meta?.qwenQuestions).data;
  if (questions)
    return {
      kind: 'questions',
      questions: questions.map((each) => ({
        text: each.question,
        options: each.options,
        multiple: each.multiSelect,
      })),
    };

  const tool = agent.toolOf?.(call).name ?? call.name;
  if (tool === 'exit_plan_mode' || (call.kind === 'switch_mode' && words && tool !== 'enter_plan_mode'))
    return { kind: 'plan', plan: agent.planOf?.(call) || words || call.title || '' };

  const run = commandOf(agent, call);
  // Gemini CLI names the directory in words, ahead of the reason.
  const [, named, reason = words] =
    (agent.titlesAreCommands && /^\[(?:in|current working directory) (.+?)\](?: |$)(.*)/s.exec(words)) || [];
  if (run)
    return {
      kind: 'command',
      command: run.command,
      directory: path.resolve(directory, run.directory ?? named ?? ''),
      reason: reason || undefined,
      always: { kind: 'command', command: run.command },
    };

  const paths = pathsOf(call, directory);
  if ((call.kind === 'edit' || call.kind === 'delete' || call.kind === 'move') && paths.length > 0) {
    const patches = diffsIn(call).map((edit) => {
      const { path: name, hunks } = diffOf(edit, directory);
      return [`--- ${name}`, ...hunks.flatMap(({ newStart, lines }) => [`@@ ${newStart}`, ...lines])].join(
        '\n',
      );
    });
    const preview = patches.join('\n') || [call.title, inputOf(call)].filter(Boolean).join('\n');
    return { kind: 'files', paths, preview, always: { kind: 'folder', directory } };
  }

  const input = [inputOf(call) || paths.join('\n'), words].filter(Boolean).join('\n');
  // Qwen Code's title for an MCP tool is its input.
  const title = call.title && !call.title.startsWith('{') ? call.title : tool;
  return { kind: 'tool', tool: title || call.toolCallId, input };
}

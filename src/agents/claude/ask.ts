import * as z from 'zod';
import { msg } from '../../i18n/phrase';
import type { Answer, Ask, Choice } from '../../model/approval';
import { DevamError } from '../../model/errors';
import { startsWithWords, type RuleScope } from '../../model/rule';
import { optional, type ToolCall } from './hooks';

const Option = z.object({ label: z.string(), description: optional(z.string()) });
const Question = z.object({
  question: z.string(),
  options: z.array(Option),
  multiSelect: z.boolean().catch(false),
});
const call = <const Name extends string, Shape extends z.ZodRawShape>(names: Name[], input: Shape) =>
  z.object({ tool_name: z.enum(names), tool_input: z.object(input) });

const KnownCall = z.discriminatedUnion('tool_name', [
  call(['Bash', 'PowerShell'], {
    command: z.string(),
    description: optional(z.string()),
    dangerouslyDisableSandbox: optional(z.boolean()),
  }),
  call(['Write'], { file_path: z.string(), content: z.string() }),
  call(['Edit'], {
    file_path: z.string(),
    old_string: z.string(),
    new_string: z.string(),
    replace_all: optional(z.boolean()),
  }),
  call(['ExitPlanMode'], { plan: z.string().default('It has not written its plan down.') }),
  call(['AskUserQuestion'], { questions: z.array(Question) }),
]);

const toolChoices: Choice[] = [
  { decision: 'allow', label: String(msg`Allow`) },
  { decision: 'deny', label: String(msg`Deny`) },
  { decision: 'deny', id: 'cancel', label: String(msg`Deny and end the turn`) },
];
const planChoices: Choice[] = [
  { decision: 'allow', label: String(msg`Go ahead`) },
  { decision: 'deny', label: String(msg`Keep planning`) },
];

/** What a permission request asks, and the ways to answer it. */
export function askOf(call: ToolCall, directory: string): Ask {
  const ask = subjectOf(call, directory);
  if (ask.kind === 'questions') return ask;
  if (ask.kind === 'plan') return { ...ask, choices: planChoices };
  return { ...ask, choices: toolChoices, always: ruleFor(call, ask, directory) };
}

/** What Claude Code's own dialog would offer not to ask again. It offers nothing for what a rule of the person's says to ask. */
function ruleFor(call: ToolCall, ask: Ask, directory: string): RuleScope | undefined {
  const suggestions = ('permission_suggestions' in call && call.permission_suggestions) || [];
  const rules = suggestions.flatMap((suggestion) => suggestion.rules ?? []);
  if (suggestions.length === 0 || call.tool_input.dangerouslyDisableSandbox) return undefined;
  if (ask.kind === 'command') {
    const prefix = rules.length === 1 && /^([^*]+)[ :]\*$/.exec(rules[0]?.ruleContent ?? '')?.[1];
    const words = prefix ? prefix.split(' ') : [];
    return prefix && startsWithWords(ask.command, words)
      ? { kind: 'prefix', words }
      : { kind: 'command', command: ask.command };
  }
  if (ask.kind === 'files') {
    const acceptsEdits = suggestions.every(({ mode }) => mode === 'acceptEdits');
    return acceptsEdits ? { kind: 'folder', directory } : { kind: 'files', paths: ask.paths };
  }
  const wholeTool = rules.some(({ toolName, ruleContent }) => toolName === call.tool_name && !ruleContent);
  return wholeTool ? { kind: 'tool', tool: call.tool_name } : undefined;
}

/** A tool or a shape that is not known is shown whole, as JSON. */
function subjectOf({ tool_name, tool_input }: ToolCall, directory: string): Ask {
  const known = KnownCall.safeParse({ tool_name, tool_input }).data;
  switch (known?.tool_name) {
    case 'Bash':
    case 'PowerShell': {
      const { command, description, dangerouslyDisableSandbox } = known.tool_input;
      const reason = dangerouslyDisableSandbox
        ? `Outside the sandbox. ${description ?? ''}`.trim()
        : description;
      return { kind: 'command', command, directory, reason };
    }
    case 'Write':
      return {
        kind: 'files',
        paths: [known.tool_input.file_path],
        preview: marked('+', known.tool_input.content),
      };
    case 'Edit': {
      const { file_path, old_string, new_string, replace_all } = known.tool_input;
      const parts = [
        replace_all && '@@ every occurrence @@',
        marked('-', old_string),
        marked('+', new_string),
      ];
      return { kind: 'files', paths: [file_path], preview: parts.filter(Boolean).join('\n') };
    }
    case 'ExitPlanMode':
      return { kind: 'plan', plan: known.tool_input.plan };
    case 'AskUserQuestion': {
      const questions = known.tool_input.questions.map(({ question, options, multiSelect }) => {
        return { text: question, options, multiple: multiSelect };
      });
      return { kind: 'questions', questions };
    }
    case undefined:
      return { kind: 'tool', tool: tool_name, input: JSON.stringify(tool_input, null, 2) };
  }
}

const marked = (mark: string, text: string) =>
  text && mark + text.replace(/\n$/, '').replaceAll('\n', `\n${mark}`);

/** The hook's decision for an answer. It grants this one call, and never a rule or a mode. */
export function decisionOf(answer: Answer, ask: Ask, { tool_input }: ToolCall): Record<string, unknown> {
  if (answer.decision === 'deny') {
    return {
      behavior: 'deny',
      message: answer.reason ?? 'The user said no.',
      interrupt: answer.choice === 'cancel',
    };
  }
  if (ask.kind !== 'questions') {
    if (answer.decision === 'choose')
      throw new DevamError('bad-input', msg`This has no choices. Allow or deny it.`);
    // A tool that talks to the person keeps its dialog open unless the hook hands back its input.
    return ask.kind === 'plan' ? { behavior: 'allow', updatedInput: tool_input } : { behavior: 'allow' };
  }
  const choices = answer.decision === 'choose' ? answer.choices : [];
  if (choices.length !== ask.questions.length || choices.some((labels) => labels.length === 0)) {
    throw new DevamError('bad-input', msg`Choose an answer to each of the questions, or deny them.`);
  }
  const answers = Object.fromEntries(ask.questions.map(({ text }, at) => [text, choices[at]?.join(', ')]));
  return { behavior: 'allow', updatedInput: { ...tool_input, answers } };
}

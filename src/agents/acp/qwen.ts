import { acpAgent } from './definition';

/** `--core-tools` holds for its file and shell tools only. The others that can act, or have others act, go by name. */
const actingTools = `edit write_file notebook_edit run_shell_command monitor agent skill workflow tool_call tool_search
  enter_plan_mode exit_plan_mode enter_worktree exit_worktree ask_user_question record_artifact report_findings
  list_agents send_message task_stop get_goal update_goal`;

const readOnlyFlags = [
  '--core-tools=read_file,list_directory,glob,grep_search',
  `--exclude-tools=${actingTools.split(/\s+/).join()}`,
  '--allowed-mcp-server-names=devam',
];

/** Its other built-in commands change its settings, its permissions or its conversation. */
const harmlessCommands = ['compress', 'context', 'init', 'stats', 'status', 'summary'];

export const qwen = acpAgent({
  id: 'qwen',
  name: 'Qwen Code',
  command: 'qwen',
  package: '@qwen-code/qwen-code',
  launch: ({ addDirs = [], readOnly, environment }) => ({
    args: [
      '--acp',
      ...addDirs.map((directory) => `--include-directories=${directory}`),
      ...(readOnly ? readOnlyFlags : []),
    ],
    // Otherwise it takes the first prompt before it has its MCP servers' tools, Devam's among them.
    environment: { QWEN_CODE_LEGACY_MCP_BLOCKING: environment.QWEN_CODE_LEGACY_MCP_BLOCKING ?? '1' },
  }),
  logIn: [],
  review: { mode: 'default' },
  modes: { plan: 'plan', ask: 'default', edits: 'auto-edit', auto: 'auto' },
  takesAddDirs: true,
  reportsWrites: true,
  toolOf({ _meta }) {
    const name = typeof _meta?.toolName === 'string' ? _meta.toolName : undefined;
    return { name, server: /^mcp__(.+)__/.exec(name ?? '')?.[1] };
  },
  savedOptions: /_(project|user)$/,
  commands: (listed) =>
    listed.filter(
      ({ name, _meta }) => _meta?.source !== 'builtin-command' || harmlessCommands.includes(name),
    ),
  optionalMethods: /^(craft|qwen)\//,
});

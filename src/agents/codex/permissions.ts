import { named, settingOf, type Option } from './options';
import type { Params } from './protocol';

const bypass = '--dangerously-bypass-approvals-and-sandbox';
const flags = named(
  '--sandbox',
  '--ask-for-approval',
  '--approve-for-me',
  '--full-auto',
  '--add-dir',
  bypass,
);
const keys =
  /^(approval_policy|approvals_reviewer|sandbox_mode|sandbox_workspace_write|default_permissions|permissions|network)(\.|$)/;

/** Whether an option says what Codex may do. */
export function setsPermissions(option: Option): boolean {
  return flags(option) || keys.test(settingOf(option)?.key ?? '');
}

const fieldOfKey = new Map([
  ['approval_policy', 'approvalPolicy'],
  ['approvals_reviewer', 'approvalsReviewer'],
  ['sandbox_mode', 'sandbox'],
]);

/** What the options say, in the fields of `thread/resume`. A flag wins over a setting, as it does in Codex. */
export function permissionsOf(options: Option[]): Params {
  const fields: Params = {};
  for (const { key, toml } of options.flatMap((option) => settingOf(option) ?? [])) {
    const field = fieldOfKey.get(key);
    const word = /^["']?([\w-]+)/.exec(toml)?.[1];
    if (field && word) fields[field] = word;
  }
  for (const { name, value } of options) {
    if (name === '--sandbox') fields.sandbox = value;
    if (name === '--ask-for-approval') fields.approvalPolicy = value;
    if (name === bypass) Object.assign(fields, { sandbox: 'danger-full-access', approvalPolicy: 'never' });
    if (name === '--approve-for-me') {
      Object.assign(fields, {
        sandbox: 'workspace-write',
        approvalPolicy: 'on-request',
        approvalsReviewer: 'auto_review',
      });
    }
  }
  return fields;
}

import fs from 'node:fs';
import path from 'node:path';
import { openOwner } from '../../support/owner';

/** Fails with the text of `state` unless that is "good". It waits while `~/hold` exists, and notes each run in `~/runs`. */
const script = `echo $$ >> ~/runs
while [ -e ~/hold ]; do sleep 0.02; done
date > coverage.txt
grep -q good state || { echo "FAIL: $(cat state) (took $$ ms)"; exit 1; }
echo all well`;

export async function withCheck(settings = {}) {
  const owner = await openOwner({
    files: { 'check.sh': script, state: 'good\n' },
    settings: { check: 'sh check.sh', ...settings },
  });
  const inHome = (name) => path.join(owner.environment.HOME, name);
  const runs = () =>
    fs.existsSync(inHome('runs')) ? fs.readFileSync(inHome('runs'), 'utf8').trim().split('\n') : [];
  const hold = () => {
    fs.writeFileSync(inHome('hold'), '');
    return () => fs.rmSync(inHome('hold'));
  };
  return { owner, runs, hold };
}

export const checksOf = ({ runs }) =>
  runs[0].turns.map(({ check }) => check && (check.sequel ?? check.passed));
export const mendRequests = (owner) =>
  owner.model.prompts().filter((prompt) => prompt.includes("project's check"));

export const hour = 3600_000;
export const inRun = { env: { DEVAM_RUN: 'any' } };

export const waitingOf = async (owner, task) => (await owner.call('task.summary', { task })).waiting;
export const timesAsked = (owner, words) =>
  owner.model.prompts().filter((prompt) => prompt.endsWith(words)).length;
export const numbersOf = (tasks) => tasks.map(({ number }) => number);

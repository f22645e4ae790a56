/** "## Step 2: …", "### 2. …", "## Phase 2", "## Adım 2" */
const stepHeading = /^#{1,6}\s+\W{0,2}(?:\p{L}{3,8}\s+)?\d{1,2}\W{0,2}(?:[.):]|\s[-–—]|$)\W{0,2}\s*/u;
const numberedItem = /^ {0,1}\d{1,2}[.)]\s+/;
const bulletItem = /^[-*]\s+(?:\[.\]\s+)?/;
const fence = /^\s*(?:`{3,}|~{3,})/;

/**
 * The steps of a plan in Markdown, each with what is written under it. They are its numbered headings, or else its longest
 * numbered list, or else its longest list: a plan also lists files, risks and ways to test it.
 */
export function stepsOfPlan(plan: string): string[] {
  const lines = linesOutsideCode(plan);
  return (
    [headedSteps(lines), longestList(lines, numberedItem), longestList(lines, bulletItem)]
      .find((steps) => steps.length > 1)
      ?.map((step) => step.trim()) ?? []
  );
}

/** A block of code counts as part of the line before it. */
function linesOutsideCode(plan: string): string[] {
  const lines: string[] = [];
  let inCode = false;
  for (const line of plan.split(/\r?\n/)) {
    lines.push(inCode || fence.test(line) ? `${lines.pop() ?? ''}\n${line}` : line);
    if (fence.test(line)) inCode = !inCode;
  }
  return lines;
}

function headedSteps(lines: string[]): string[] {
  const depthOf = (line = '') => /^#+(?=\s)/.exec(line)?.[0].length ?? Infinity;
  const depth = Math.min(...lines.filter((line) => stepHeading.test(line)).map((line) => depthOf(line)));
  return lines.flatMap((line, start) => {
    if (depthOf(line) !== depth || !stepHeading.test(line)) return [];
    const end = lines.findIndex((later, at) => at > start && depthOf(later) <= depth);
    return [line.replace(stepHeading, ''), ...lines.slice(start + 1, end < 0 ? undefined : end)].join('\n');
  });
}

function longestList(lines: string[], item: RegExp): string[] {
  const lists: string[][] = [[]];
  for (const line of lines) {
    const list = lists.at(-1) ?? [];
    const continues = /^(?:\s|$)/.test(line) || bulletItem.test(line);
    if (item.test(line)) list.push(line.replace(item, ''));
    else if (continues && list.length > 0) list.push(`${list.pop() ?? ''}\n${line}`);
    else lists.push([]);
  }
  return lists.reduce((longest, list) => (list.length > longest.length ? list : longest));
}

import type { AgentReport } from '../model/memory';

/** Enough for a runner's totals and its last failure. */
const outputLength = 2000;

/** Words that only launch the program that follows. */
const launchers =
  /^(?:(?:\w+=\S*|time|timeout \S+|npx|bunx|(?:pnpm|yarn|bundle) exec|(?:uv|poetry|pipenv) run|python3? -m)\s+)*(?:\S*\/)?/;
const checkers =
  /^(?:vitest|jest|mocha|pytest|unittest|tox|rspec|phpunit|ctest|tsc|eslint|biome|ruff|mypy|pyright|flake8|rubocop|golangci-lint|shellcheck|playwright test|node --test|make\s*$)(?![\w.-])/;
/** Build tools, which check when one of their arguments says so. */
const runners =
  /^(?:npm|pnpm|yarn|bun|deno|cargo|go|make|just|mvnw?|gradlew?|dotnet|swift|mix|rake|bazel|turbo|nx|composer)\s/;
const goals = /[\s:](?:tests?|lint|build|check|typecheck|clippy|vet|verify|compile)(?![\w./])/;
const failure =
  /\b[1-9]\d* (?:failed|failing|errors?)\b|\bFAIL(?:ED)?\b|\berror(?: TS\d+|\[E\d+\])?:|npm (?:ERR!|error)/;

/** The report of a finished shell command, if it ran tests, a linter or a build. Some agents do not say whether it `succeeded`. */
export function checkReport(
  command: string,
  succeeded: boolean | undefined,
  output: string,
): AgentReport | undefined {
  // Commands are at the even places, with the operators between them.
  const pieces = command
    .trim()
    .replace(/"[^"]*"|'[^']*'/g, '""')
    .split(/(&&|\|\|?|[;\n])/);
  const last = pieces.findLastIndex((piece) => isCheck(piece.trim().replace(launchers, '')));
  if (last < 0) return undefined;
  // In `npm test | tail` the exit status is that of `tail`, so the output has to tell.
  const statusHidden =
    succeeded === undefined || pieces.slice(last).some((piece) => /^(?:\|\|?|[;\n])$/.test(piece));
  const passed = succeeded !== false && !(statusHidden && failure.test(output));
  return { kind: 'check', command, passed, output: output.slice(-outputLength) };
}

const isCheck = (command: string) => checkers.test(command) || (runners.test(command) && goals.test(command));

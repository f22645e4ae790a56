import { execFileSync } from 'node:child_process';

/** Keepers, workers and the command line run from `dist`, so every test run starts with a build. */
export default function build() {
  execFileSync('npm', ['run', '-s', 'build'], { stdio: 'inherit' });
}

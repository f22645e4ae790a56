import { execFileSync } from 'node:child_process';

/** Keepers, workers and the command line run from `dist`, so every test run starts with a build. */
export default function build() {
  // The editor's tests ask for it too.
  if (process.env.DEVAM_TEST_BUILT) return;
  execFileSync('npm', ['run', '-s', 'build'], { stdio: 'inherit' });
  process.env.DEVAM_TEST_BUILT = '1';
}

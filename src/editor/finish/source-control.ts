import fs from 'node:fs';
import path from 'node:path';
import { extensions, Uri } from 'vscode';

/** As much of the built-in git extension's API as is used. */
interface GitExtension {
  enabled: boolean;
  getAPI(version: 1): { getRepository(uri: Uri): Repository | null };
}

interface Repository {
  rootUri: Uri;
  inputBox: { value: string };
  status(): Promise<void>;
}

/** Puts `message` into the Source Control box of the repository of `directory`, but never over the person's own words. */
export async function offerCommitMessage(
  directory: string,
  message: string,
): Promise<'filled' | 'occupied' | 'not-open'> {
  const git = await extensions.getExtension<GitExtension>('vscode.git')?.activate();
  const repository = git?.enabled && git.getAPI(1).getRepository(Uri.file(directory));
  // The editor answers with any open repository above a folder, which for a worktree is not its own.
  if (!repository || path.relative(repository.rootUri.fsPath, rootOf(directory)) !== '') return 'not-open';
  await repository.status();
  const { inputBox } = repository;
  if (inputBox.value.trim() && inputBox.value !== message) return 'occupied';
  inputBox.value = message;
  return 'filled';
}

function rootOf(directory: string): string {
  const parent = path.dirname(directory);
  return parent === directory || fs.existsSync(path.join(directory, '.git')) ? directory : rootOf(parent);
}

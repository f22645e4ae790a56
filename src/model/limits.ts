/** The sizes past which Devam refuses or cuts. docs/reference/reliability.md lists them for people. */
export const limits = {
  /** Bytes of UTF-8 in one message. A longer one is refused. */
  messageBytes: 1024 * 1024,
  /** Characters kept of one answer. The agent's own transcript has the rest. */
  answerLength: 1024 * 1024,
  titleLength: 120,
  notesLength: 20_000,
  /** Characters in a brief, apart from the diff that a review is given. */
  briefLength: 24_000,
  /** Characters in one line that is remembered or corrected. */
  memoryLineLength: 4000,
  /** Characters of diff that a review is given. It reads the files for the rest. */
  reviewDiffLength: 80_000,
  /** What one message can have attached. Each file is small enough to be shown. */
  attachments: { count: 10, fileBytes: 8 * 1024 * 1024, totalBytes: 20 * 1024 * 1024 },
  /** Messages waiting for one run. */
  queueLength: 50,
  /** Bytes of one file whose contents a checkpoint keeps. A larger one is listed without them. */
  fileBytes: 512 * 1024 * 1024,
  /** Bytes that a checkpoint keeps of all files over `textBytes` together, the smallest first. */
  largeFilesBytes: 1024 * 1024 * 1024,
  /** Bytes of one file that is compared line by line, or shown. A larger one is treated as binary. */
  textBytes: 8 * 1024 * 1024,
  /** Files in a directory that checkpoints will track. */
  fileCount: 200_000,
} as const;

/** Something to upload, by its path within what was chosen. Without `file` it is an empty folder. */
export interface Picked {
  path: string;
  file?: File;
}

export const pickedFrom = (files: Iterable<File>): Picked[] =>
  [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));

/** All that was dropped, folders included. Call it during the event, after which the browser empties it. */
export async function readDropped({ items }: DataTransfer): Promise<Picked[]> {
  const reads = [...items].map((item) => {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    return entry?.isDirectory ? readEntry(entry, "") : pickedFrom(file ? [file] : []);
  });
  return (await Promise.all(reads)).flat();
}

async function readEntry(entry: FileSystemEntry, parent: string): Promise<Picked[]> {
  const path = parent + entry.name;
  if (entry.isFile) {
    return [
      { path, file: await new Promise((done, fail) => (entry as FileSystemFileEntry).file(done, fail)) },
    ];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  // Each call gives only the next hundred or so.
  const readSome = () => new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
  const found: Picked[][] = [];
  for (let some = await readSome(); some.length > 0; some = await readSome()) {
    found.push(...(await Promise.all(some.map((child) => readEntry(child, `${path}/`)))));
  }
  return found.length > 0 ? found.flat() : [{ path }];
}

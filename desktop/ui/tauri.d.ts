/** What Tauri gives every page. Its npm package wraps this, and would need a bundler. */
declare const __TAURI_INTERNALS__: { invoke(command: string, values?: object): Promise<unknown> };

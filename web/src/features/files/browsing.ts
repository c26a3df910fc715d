/** What every part of the file browser needs to know. */
export interface Browsing {
  workspaceId: string;
  canEdit: boolean;
  /** What is shown: see paths.ts. */
  place: string;
  go(place: string, options?: { replace: boolean }): void;
}

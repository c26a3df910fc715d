export function FailedRunBanner() {
  return null;
}

"""What the desktop tests need beside the `support` of tests/deploy."""

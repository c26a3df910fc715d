"""What the tests of the deployment share."""

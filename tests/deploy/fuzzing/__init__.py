"""What Schemathesis needs to get far into Stoa, and no further."""

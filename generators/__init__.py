"""Program generators, registered through entry points."""

"""Campaign execution: the coordinator assigns batches to workers, which execute and triage them."""

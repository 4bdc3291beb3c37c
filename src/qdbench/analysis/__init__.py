"""From checks to verdicts, and from verdicts to tables."""

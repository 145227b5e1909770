"""``heddle grade``: marks for a submission's results, for a clean check, and for its predicted time."""

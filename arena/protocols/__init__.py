"""Who moves when, and who sees what. Each protocol is one file; the referees check moves."""

"""The statistical protocol under a criterion, and audits of privacy."""

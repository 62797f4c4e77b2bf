"""Races between launches, copies and the host: `order` knows what waits for what, and `ledger` what each touched."""

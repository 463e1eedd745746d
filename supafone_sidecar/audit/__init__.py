"""The audit trail: each call's log and records, masked before they are stored."""

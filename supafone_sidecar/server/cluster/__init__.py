"""Several nodes behind one address, through Redis or Valkey.

Each call is decided on the one node that holds its lease. A node's leases are good while its
heartbeat key lives, so one renewal keeps them all and one expiry ends them all. Any other node
forwards the call's events through the owner's stream, and gets the frames back through its own.
Redis holds nothing that must last: the store has the log, and checks who may write it.
"""

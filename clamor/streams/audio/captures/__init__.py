"""Packet captures: their files, the RTP streams in them, and what the signalling says of those."""

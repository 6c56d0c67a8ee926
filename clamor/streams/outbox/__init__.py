"""What follows a commit: the second stages, and messages to the outside."""

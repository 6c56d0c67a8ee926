"""Clamor from Python. The command line and the server go through this too.

run("posts.jsonl", db="clamor.db")
with connect("clamor.db") as results:
    for account in results.query("accounts", verdict="bot", where=["posts>100"]):
        print(account["account_id"], account["score"])
"""

from clamor.api.processing import run
from clamor.api.reading import Results, Selection, connect, listed

__all__ = ["Results", "Selection", "connect", "listed", "run"]

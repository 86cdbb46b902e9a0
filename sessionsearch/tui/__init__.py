"""The terminal browser: search, a session's transcript, and what its compactions dropped."""

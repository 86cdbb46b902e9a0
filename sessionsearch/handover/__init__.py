"""Pass a session's work to a new one: leave a prompt for the next to start, or launch it with one."""

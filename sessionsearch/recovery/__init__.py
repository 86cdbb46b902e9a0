"""What compaction lost, resume prompts and recaps. All of it quotes the transcript; none of it needs a model."""

RESUME_TOKENS = 8000
"""The default budget of a resume prompt."""

"""What compaction lost, resume prompts and recaps. All of it quotes the transcript; none of it needs a model."""

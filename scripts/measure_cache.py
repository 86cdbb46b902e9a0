"""Measure how much of a resume prompt a model's KV cache can reuse, and the time to the first token.

The engine is transformers, keeping the longest common prefix of tokens as llama.cpp does. It reads SESSION's prompt,
and then that session's prompt on another subject and OTHER's prompt. The control has the same tiers in reverse.
"""

import copy
import time

import click
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from sessionsearch import SessionSearch

SUBJECTS = ("why the tests fail", "database migration")


@torch.inference_mode()
def time_to_first_token(model, tokens, cache):
    """Read the tokens that the cache lacks. Returns the wall and CPU seconds until the next is known."""
    wall, cpu = time.perf_counter(), time.process_time()
    model(torch.tensor([tokens[cache.get_seq_length() :]]), cache=cache, logits_to_keep=1)
    return time.perf_counter() - wall, time.process_time() - cpu


def tokens_of(prompt, step, tokenizer):
    message = {"role": "user", "content": "".join(tier.text for tier in prompt.tiers[::step])}
    return tokenizer(tokenizer.apply_chat_template([message], add_generation_prompt=True, tokenize=False))["input_ids"]


@click.command(help=__doc__)
@click.argument("session")
@click.argument("other")
@click.option("--model", "name", default="HuggingFaceTB/SmolLM2-135M-Instruct", show_default=True)
@click.option("--budget", default=3000, show_default=True)
@click.option("--threads", default=1, show_default=True)
def main(session, other, name, budget, threads):
    torch.set_num_threads(threads)
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    with SessionSearch(catch_up=False) as store:
        first = store.resume(session, budget=budget, about=SUBJECTS[0])
        later = {
            "another subject": store.resume(session, budget=budget, about=SUBJECTS[1]),
            "another session": store.resume(other, budget=budget, about=SUBJECTS[1]),
        }
    print(f"Estimated {first.tokens} tokens; this tokenizer counts {len(tokenizer(first.text)['input_ids'])}.")
    print(f"{'order':<16}{'prompt':<18}{'tokens':>7}{'reused':>7}{'wall s':>8}{'CPU s':>8}")
    for order, step in (("stable first", 1), ("changing first", -1)):
        known, filled = tokens_of(first, step, tokenizer), DynamicCache()
        time_to_first_token(model, known, filled)
        for label, prompt in later.items():
            tokens, cache = tokens_of(prompt, step, tokenizer), copy.deepcopy(filled)
            reused = next(n for n, token in enumerate(tokens) if known[n : n + 1] != [token] or n == len(tokens) - 1)
            cache.crop(reused - len(known))
            wall, cpu = time_to_first_token(model, tokens, cache)
            print(f"{order:<16}{label:<18}{len(tokens):>7}{reused:>7}{wall:>8.2f}{cpu:>8.2f}")


if __name__ == "__main__":
    main()

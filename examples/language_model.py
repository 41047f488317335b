"""Rate and examine a chat model from Hugging Face. It needs the llm extra."""

import argparse
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from jiumoku import agents, arena

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--game", default="gomoku:size=9")
parser.add_argument("--games", type=int, default=10, help="for the rating")
parser.add_argument("--puzzles", type=int, default=3, help="for each skill")
parser.add_argument("--tokens", type=int, default=10, help="in a reply; raise it to let it think")
parser.add_argument("--out", type=Path, default=Path("language-model"))
arguments = parser.parse_args()

device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
tokenizer = AutoTokenizer.from_pretrained(arguments.model)
model = AutoModelForCausalLM.from_pretrained(arguments.model).to(device)
longest = arguments.tokens


def reply(messages):
    inputs = tokenizer.apply_chat_template(
        messages, add_generation_prompt=True, return_tensors="pt"
    )
    tokens = model.generate(**inputs.to(device), max_new_tokens=longest, do_sample=True)
    return tokenizer.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)


agent = agents.from_chat(reply, name=arguments.model)
rating = arena.rate(arguments.game, agent, games=arguments.games, out=arguments.out, progress=True)
limits = [None if limit is None else round(limit) for limit in (rating.elo_low, rating.elo_high)]
print(f"The 95% limits of its Elo are {limits}, after {rating.forfeits} forfeits.")
print(f"{rating.illegal_replies} of its {rating.replies} replies were illegal.\n")

page = arguments.out / "examination.html"
print(arena.examine(arguments.game, agent, puzzles=arguments.puzzles, games=2, report=page))
print(f"\nThe transcripts are in {arguments.out / 'report.html'} and {page}.")

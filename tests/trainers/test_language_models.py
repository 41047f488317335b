"""A real chat model plays, and TRL trains through the text environment."""

import json
from functools import partial

import pytest

from jiumoku import agents, arena
from jiumoku.envs import Gomoku
from jiumoku.envs.trl import ToolEnv

transformers = pytest.importorskip("transformers", reason="needs the llm extra")
pytestmark = pytest.mark.slow

# Black wins on e5, and anywhere else White wins on e4.
ENDGAME = Gomoku.from_diagram("XXXX./OOOO./XXOOX/OOXXO/XO...")


def test_a_real_model_plays_a_short_match():
    chat = transformers.pipeline("text-generation", "HuggingFaceTB/SmolLM2-135M-Instruct")

    def reply(messages):
        return chat(messages, max_new_tokens=8)[0]["generated_text"][-1]["content"]

    results = arena.match(
        "gomoku:size=5", agents.from_chat(reply), "tactical", games=2, starts=[ENDGAME]
    )
    played = next(game for game in results.games if game.players[0] == 0)
    *refused, last = played.transcript
    assert all(exchange.reply and exchange.refusal for exchange in refused)
    assert played.reason == ("five" if last.move else "illegal_action")
    assert last.move in last.reply.lower()
    assert results.score().replies == sum(len(game.transcript) for game in results.games)


@pytest.mark.filterwarnings("ignore::UserWarning")  # that the feature is experimental
def test_grpo_teaches_a_tiny_model_the_winning_call(tmp_path):
    trl = pytest.importorskip("trl", reason="needs the llm extra")
    import tokenizers
    import torch
    from trl.chat_template_utils import qwen2_5_chat_template

    # Each call is one token, and the model may say nothing else, so that random weights can play.
    calls = [{"name": "play", "arguments": {"move": move}} for move in ("e5", "c1", "a5")]
    words = [f"<tool_call>\n{json.dumps(call)}\n</tool_call>" for call in calls]
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    bytewise = tokenizers.ByteLevelBPETokenizer({byte: n for n, byte in enumerate(alphabet)}, [])
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=bytewise._tokenizer,
        eos_token="<|im_end|>",
        pad_token="<|endoftext|>",
        chat_template=qwen2_5_chat_template,
    )
    tokenizer.add_tokens(words)
    allowed = tokenizer.convert_tokens_to_ids([*words, "<|im_end|>"])
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    heads = {"num_attention_heads": 1, "num_key_value_heads": 1}
    config = transformers.Qwen2Config(vocab_size=len(tokenizer), **sizes, **heads)
    model = transformers.Qwen2ForCausalLM(config)
    question = tokenizer("assistant\n", return_tensors="pt")

    def chance_of_winning_call():
        return model(**question).logits[0, -1, allowed].softmax(0)[0].item()

    before = chance_of_winning_call()
    trainer = trl.GRPOTrainer(
        model=model,
        processing_class=tokenizer,
        environment_factory=partial(ToolEnv, size=5, opponent="tactical", seat=0, starts=[ENDGAME]),
        args=trl.GRPOConfig(
            tmp_path,
            max_steps=2,
            learning_rate=0.05,
            max_completion_length=400,
            max_tool_calling_iterations=1,
            generation_kwargs={"suppress_tokens": sorted({*range(len(tokenizer))} - {*allowed})},
            logging_steps=1,
            save_strategy="no",
            use_cpu=True,
            bf16=False,
        ),
    )
    trainer.train()
    first = trainer.state.log_history[0]
    assert first["tools/call_frequency"] > 0 == first["tools/failure_frequency"]
    assert -1 < first["rewards/ToolEnv/mean"] < 1
    assert chance_of_winning_call() > before

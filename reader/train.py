"""Teach the parser the corpus: python -m reader.train OUT [--minutes M]. See README.md."""

import argparse
import random
import time
from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.optim.swa_utils import AveragedModel

from reader import corpus
from reader.corpus import Example
from reader.network import Network
from reader.variation import Variation
from reader.weights import export, open_network
from stowly.language.notation import END, pieces
from stowly.language.parser import LONGEST_PROGRAM, LONGEST_TEXT, SHIPPED, TOKENIZER

_MENTIONS = 4
_AVERAGED = 0.3  # The last share of a run. Single steps turn some sentences round, and their mean does so less.
_CHECKPOINT = "checkpoint.pt"


def encode(
    example: Example, tokenizer: Tokenizer, step_of: dict[str, int], rng: random.Random
) -> tuple[Tensor, ...] | None:
    """Its tokens, the decoder's inputs and the right answers at each step; None if it is too long."""
    text, inputs, answers = tokenizer.encode(example.text), [step_of[f"<{example.task}>"]], []
    for piece in pieces(example.program):
        if piece[0] != "{":
            inputs.append(step_of[piece])
            answers.append([step_of[piece]])
            continue
        spans = corpus.mentions(piece[1:-1].strip(), example.text)
        places: list[Any] = [(text.char_to_token(span.start), text.char_to_token(span.end - 1)) for span in spans]
        if not places or any(None in place for place in places):
            return None
        first, last = rng.choice(places)
        inputs += [len(step_of) + 2 * first, len(step_of) + 2 * last + 1]
        answers += [[len(step_of) + 2 * first for first, _ in places], inputs[-1:]]
    if len(text.ids) > LONGEST_TEXT or len(inputs) > LONGEST_PROGRAM:
        return None
    answers = [(steps * _MENTIONS)[:_MENTIONS] for steps in (*answers, [step_of[END]])]
    return torch.tensor(text.ids), torch.tensor(inputs), torch.tensor(answers)


def batches(examples: Sequence[Example], network: Network, size: int) -> Iterator[list[Tensor]]:
    """Of texts of like length, so that little is spent on padding."""
    rng, tokenizer = random.Random(torch.initial_seed()), Tokenizer.from_file(str(SHIPPED / TOKENIZER))
    variation, step_of = Variation(examples, rng), {word: step for step, word in enumerate(network.keywords)}
    while True:
        drawn = (encode(variation.draw(), tokenizer, step_of, rng) for _ in range(32 * size))
        pool = sorted(filter(None, drawn), key=lambda encoded: 2 * len(encoded[0]) + len(encoded[1]))
        for start in rng.sample(range(0, len(pool), size), -(-len(pool) // size)):
            yield [pad_sequence(list(rows), True) for rows in zip(*pool[start : start + size], strict=True)]


def loss_of(network: Network, tokens: Tensor, inputs: Tensor, answers: Tensor) -> Tensor:
    """Any mention of the right words is a right answer."""
    chances = network(tokens, inputs)
    right = torch.zeros_like(chances, dtype=torch.bool).scatter_(2, answers, True)
    return -chances.masked_fill(~right, -1e9).logsumexp(2)[answers[..., 0] != 0].mean()


def train(network: Network, examples: Sequence[Example], options: argparse.Namespace) -> None:
    # Word vectors stay as pretrained, so that words outside the corpus keep their places among those inside it.
    for part in (network.pieces, network.places, network.first_norm, *network.encoder[: options.frozen]):
        part.requires_grad_(False)
    heads = [value for name, value in network.named_parameters() if not name.startswith("encoder.")]
    groups = [{"params": network.encoder.parameters(), "lr": options.rate}, {"params": heads, "lr": 2 * options.rate}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    began, recent, mean = time.time(), 0.0, AveragedModel(network)

    def left(step: int) -> float:
        return max(0.0, 1 - (step / options.steps if options.steps else (time.time() - began) / 60 / options.minutes))

    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 40, 1, 1.6 * left(step)))
    for step, batch in enumerate(batches(examples, network, options.batch), 1):
        with torch.autocast(network.turns.device.type, torch.bfloat16, enabled=options.bfloat16):
            loss = loss_of(network, *(part.to(network.turns.device) for part in batch))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        recent += (loss.item() - recent) / min(step, 50)
        is_over = not left(step)
        if is_over or (left(step) < _AVERAGED and step % 10 == 0):
            mean.update_parameters(network)
        if is_over:
            network.load_state_dict(mean.module.state_dict())
        if step % 100 == 0 or is_over:
            print(f"step {step}: loss {recent:.4f}, {left(step):.0%} left", flush=True)
            torch.save({"keywords": network.keywords, "state": network.state_dict()}, options.out / _CHECKPOINT)
        if is_over:
            return


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("out", type=Path)
    arguments.add_argument("--start", type=Path, default=SHIPPED, help="weights, a checkpoint or a pretrained encoder")
    arguments.add_argument("--minutes", type=float, default=45)
    arguments.add_argument("--steps", type=int, help="in place of --minutes")
    arguments.add_argument("--batch", type=int, default=32)
    arguments.add_argument("--rate", type=float, default=3e-5)
    arguments.add_argument("--frozen", type=int, default=6, help="layers of the encoder that stay as they are")
    arguments.add_argument("--stress", action="append", default=[], help="corpus files to draw once more, as a glob")
    arguments.add_argument("--keep", type=float, default=0.3, help="the share of the starting weights in the result")
    arguments.add_argument("--bfloat16", action="store_true", help="far faster, on a processor that has it")
    options = arguments.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    held = {example.text for example in corpus.examples(corpus.TESTS)}
    examples = [one for files in ("*.txt", *options.stress) for one in corpus.examples(files) if one.text not in held]
    network = open_network(options.start).to("cuda" if torch.cuda.is_available() else "cpu")
    start = deepcopy(network)
    train(network, examples, options)
    # Stressed lines make it too sure of itself on others, and a step back towards the start undoes that.
    for taught, before in zip(network.parameters(), start.parameters(), strict=True):
        taught.data.lerp_(before.data, options.keep)
    export(network, options.out)


if __name__ == "__main__":
    main()

import argparse
import random

import pytest
import torch
from tokenizers import Tokenizer

from reader import corpus, train, weights
from reader.variation import Variation
from stowly.language import notation
from stowly.language.parser import SHIPPED, TOKENIZER, Parser, shipped_parser


def test_variation_keeps_each_program_true_to_its_text():
    variation = Variation(list(corpus.examples(corpus.TESTS)), random.Random(0))
    for task, text, program in (variation.draw() for _ in range(500)):
        assert all(words.lower() in text.lower() for words in corpus.BRACED.findall(program))
        assert notation.statements(task, notation.program_of(program, text))


def test_the_shipped_graphs_agree_with_the_network_that_trains():
    network, text = weights.open_network(SHIPPED), "pumps first"
    program, chance = next(shipped_parser().programs("pack", text))
    steps = {word: step for step, word in enumerate(network.keywords)}
    example = corpus.Example("pack", text, notation.written(program))
    encoded = train.encode(example, Tokenizer.from_file(str(SHIPPED / TOKENIZER)), steps, random.Random(0))
    loss = train.loss_of(network, *(part[None] for part in encoded))
    assert torch.exp(-loss * len(encoded[1])).item() == pytest.approx(chance, abs=0.1)


def test_a_line_of_the_corpus_teaches_a_wording(tmp_path):
    torch.manual_seed(0)
    network, lesson = weights.open_network(SHIPPED), corpus.Example("place", "blorp frizzle", "diagonal")
    options = argparse.Namespace(out=tmp_path, minutes=None, steps=25, batch=2, rate=3e-4, frozen=12, bfloat16=False)
    train.train(network, [lesson], options)
    weights.export(network, tmp_path)
    assert next(Parser(tmp_path).programs("place", lesson.text))[0] == ("diagonal",)
    assert (tmp_path / weights.WEIGHTS).stat().st_size < 40e6

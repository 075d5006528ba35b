"""The model's files are read without its own libraries, which must agree."""

from importlib.util import find_spec
from pathlib import Path

from safetensors.numpy import load_file
from tokenizers import Tokenizer

from pagefront.search.token_vectors import PACKAGE, TOKENS_FILE, WEIGHTS_FILE, token_vectors

FOLDER = Path(find_spec(PACKAGE).origin).parent


def test_a_word_has_the_tokens_and_vectors_that_the_models_own_libraries_give():
    tokenizer, ours = Tokenizer.from_file(str(FOLDER / TOKENS_FILE)).compile(), token_vectors()
    [table] = load_file(FOLDER / WEIGHTS_FILE).values()
    for word in ["a", "the", "workspace", "kubernetes", "s3", "utf8", "autoscaler", "qzxjqzxj", "aaaaaaa"]:
        tokens = ours.tokens(word)
        assert tokens == tokenizer.encode(word, add_special_tokens=False).ids, word
        assert ours.vector(tokens[-1], 128) == tuple(table[tokens[-1], :128])

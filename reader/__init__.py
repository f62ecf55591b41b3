"""The corpus and the trainer of Stowly's parser of sentences. See README.md."""

"""What labels mean in each language that Android ships in. `words/` has a file for each."""

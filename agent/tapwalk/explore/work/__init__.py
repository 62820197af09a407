"""What there is to try: the checklist, and the rules that add, rank and skip its items."""

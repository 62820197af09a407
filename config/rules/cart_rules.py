from tapwalk.api import rule


@rule
def total_is_the_sum(step):
    totals = step.numbers("cart_total")
    if not totals:
        return  # this screen is not the cart
    total, lines = totals[0], sum(step.numbers("line_total"))
    assert total == lines, f"The total is {total}, but the lines add up to {lines}"

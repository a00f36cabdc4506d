from puzzlemate.simulator.geometry import signed_deg

_TURNS = (
    "",
    "slightly",
    "almost a quarter",
    "a quarter",
    "just over a quarter",
    "almost halfway round",
    "halfway round",
)
_ORDINALS = ("first", "second", "third", "fourth")


def true_step(layout):
    """Right words for the leftmost loose piece, from the truth."""
    piece = min(layout.loose, key=lambda each: each.pose.x)
    turn = signed_deg(layout.board.pose.turn_cw_deg - piece.pose.turn_cw_deg)
    amount, way = _TURNS[round(abs(turn) / 30)], "clockwise" if turn > 0 else "counterclockwise"
    row, col = (_ORDINALS[index] for index in piece.slot)
    return (
        f"Take the leftmost piece. {f'Turn it {amount} {way}.' if amount else 'No need to turn it.'} "
        f"It goes in the picture's {row} row from the top, {col} column from the left."
    )

"""What several of this chapter's puzzles share."""

from simt.course.authoring import Limit


def warps_for(rows, block=64):
    """A launch with a warp for each row."""
    return {"grid": -(-32 * len(rows) // block), "block": block}


def trips(rows):
    """How many cells of a row its busiest lane has."""
    return -(-rows.shape[1] // 32)


def local_bytes(at_most, why):
    return Limit("bytes of local arrays", measure=lambda costs: costs.local_bytes, at_most=at_most, why=why)

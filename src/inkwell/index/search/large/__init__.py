"""Search in a memory that has a pack: a coarse pass makes a shortlist, which is ranked as a small memory is."""

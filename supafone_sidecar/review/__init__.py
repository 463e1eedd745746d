"""A folder of recorded calls, judged with today's code and summed up on one page."""

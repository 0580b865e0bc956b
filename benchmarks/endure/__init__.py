"""Long runs that pass or fail. Each part yields the rows of its table, and then raises Failed if it must."""


class Failed(Exception):
    pass

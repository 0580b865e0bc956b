"""English words that carry grammar, not subject. They are indexed and matched, but weigh less.

Rarity alone misjudges them: questions are full of `how` and `did`, which few statements contain.
"""

from inkwell.index.search.analysis import terms

# These can come and go when a fact is restated.
FILLERS = frozenset(
    terms(
        """a an the is are was were be been being am do does did has have had of in on at to for by with as
        and so that this these those it its i we you our your my there which"""
    )
)
FUNCTION_WORDS = FILLERS | frozenset(
    terms(
        """from or but if he she they me us him her them his their what who whom whose when where why how
        can could may might shall should will would done here about into than then too very just any some
        don't doesn't didn't isn't aren't wasn't can't won't"""
    )
)
DEGREES = frozenset(terms("long many much often"))  # these too, after "how"

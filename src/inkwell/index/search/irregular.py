"""English forms that no stemmer leads back to their word. A question has `did it break`, its answer `broke`.

Forms that are also common words of their own are left out: left, saw, bit, led, bound, rose.
"""

_FORMS = """
    arise arose arisen, become became, begin began begun, bend bent, bite bitten, blow blew blown, break broke broken,
    bring brought, build built, burn burnt, buy bought, catch caught, child children, choose chose chosen, come came,
    criterion criteria, deal dealt, dig dug, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten,
    fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown, foot feet, forbid forbidden,
    forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, go went gone goes, grow grew grown,
    hang hung, hear heard, hide hid hidden, hold held, index indices, keep kept, know knew known, learn learnt,
    lend lent, lose lost, make made, man men, mean meant, meet met, mouse mice, override overrode overridden,
    overwrite overwrote overwritten, pay paid, person people, rebuild rebuilt, rerun reran, resend resent,
    rewrite rewrote rewritten, ride rode ridden, rise risen, run ran, say said, see seen, seek sought, sell sold,
    send sent, shake shook shaken, show shown, shrink shrank shrunk, sing sang sung, sink sank sunk, sit sat,
    sleep slept, speak spoke spoken, spend spent, spin spun, stand stood, steal stole stolen, stick stuck,
    strike struck, sweep swept, swim swam swum, take took taken, teach taught, tear tore torn, tell told,
    think thought, throw threw thrown, tooth teeth, understand understood, undo undid undone, wake woke woken,
    wear wore worn, win won, withdraw withdrew withdrawn, woman women, write wrote written
"""
PLAIN_FORMS = {form: word for word, *forms in map(str.split, _FORMS.split(",")) for form in forms}

"""Words that say how a sentence is built rather than what it is about.

Frequency alone does not expose them, because transcripts are mostly code.
"""

STOPWORDS = frozenset(
    # English
    "a an the and or but if of to in on at by for with from as is are was were be been being do does did done has have"
    " had having i we you he she it they me us him her them my our your his its their this that these those what which"
    " who whom whose when where why how there here so than then too very can could should would will shall may might"
    " must about into s t d ll m re ve"
    # Spanish and Portuguese
    " el la los las un una unos de del al y o u e en que por para con se es fue como cual cuando donde lo le nos"
    " um uma da dos das na nas em ao com foi qual quando onde porque"
    # French and German
    " les des du une et est dans pour avec qui quoi pourquoi nous sur"
    " der das und ist wir wie warum ein eine mit".split()
)

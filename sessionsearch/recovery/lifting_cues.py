"""The wording with which a rule is set and lifted. It is matched against lower-case text."""

import re

from sessionsearch.recovery.cues import cue

CLAUSE_END = re.compile(
    r"(?<!for now)(?<!por ahora)[,;](?!\d)|[，；]|"
    r"然后|并且?| [—–-] |(?<!\S)(?:and|then|but|(?<!say )so|y|e|pero|mas)(?= )"
)
ASSENTS = cue(
    r"(?:ok|okay|yes|yeah|yep|sure|alright|good|great|perfect|fine|nice|cool|thanks|lgtm|looks good|please|now|actually"
    r"|go ahead|from now on|going forward|on second thought|change of plan|scratch that|correction|s[ií]m?|vale|bien"
    r"|perfecto|perfeito|por favor|adelante|en realidad|na verdade|oui|ja| )+",
    "好的?|行|其实",
)
PADDING = cue(
    r"please|now|from now on|again|ever|the|an?(?= )|ya|ahora|agora|por favor|el|la|l[oa]s|os?(?= )|haz|hagas|hacer"
    r"|fa[cç]a|faz|fazer|jetzt|maintenant",
    "现在|[请了吧]",
)
ANYTHING = cue(
    r"(?:all |any |these |those |your |my |the )*(?:changes|work)|it|this|that|them|anything|everything|all|just"
    r"|nada|todo|tudo|(?:los )?cambios",
    "一下",
)

FORBIDS = cue(
    r"(?:please |por favor |you |we )*(?:do not|don['’]?t|(?:must |should )?never|must not|mustn['’]t|avoid|no|n[aã]o"
    r"|nunca|jam[aá]s|jamais|niemals|nie)",
    r"请?(?:永远|先|还)?(?:不要|不能|不准|不得|不许|禁止|严禁|勿|别)",
)
OBLIGES = cue(r"(?:you |we )?(?:always|must)|siempre|sempre|toujours|immer", "必须|始终|总是|一律|务必|一定要")
FOR_EVER = cue(r"never|ever|nunca|jam[aá]s|jamais|niemals|nie", "永远")
TEMPORARY = cue(
    r"(?:just )?yet|for now|for the moment|right now|(?:until|till) i\b.*|todav[ií]a|a[uú]n|por ahora|ainda"
    r"|hasta que (?:yo|te)\b.*|por enquanto|até eu\b.*|encore|noch",
    r"先(?=[不别])|暂时|暂(?=不)|还(?=不)|まだ",
)
WAITS = cue(r"until|till|hasta|até", TEMPORARY.pattern)

GIVES_LEAVE = cue(
    r"(?:ok |okay |actually |now |from now on |ya |ahora |agora |jetzt )*"
    r"(?:(?:you|we) (?:can|may)(?!['’]t| not)|feel free to"
    r"|(?:you(?: are|['’]re)|it(?: is|['’]s)) (?:now )?(?:fine|ok|okay|allowed|free) to|puedes|(?:você )?pode|tu peux"
    r"|du (?:kannst|darfst))",
    r"^(?:你|现在)*(?:可以|允许)",
    start="^",
)
URGES = cue(
    r"(?:(?:ok|okay|yes|now|please|go ahead|let['’]?s|time to|(?:can|could) you|ya|ahora|agora)\b ?)+",
    start="^",
)
RELEASES = re.compile(
    r"(?:(?:you |we )?(?:do not|don['’]?t)(?: need to| have to)?|no need to) (.+) any ?(?:more|longer)"
    r"|(?:you|we) no longer (?:need|have) to (.+)|ya no (?:hace falta|tienes que) (.+)|n[aã]o precisa mais (.+)"
    r"|(?:以后)?不[用要需必]再(.+)"
)
IMPERATIVE = re.compile(
    r"\w+(?:$| (?:an?|the|it|th[eio]se|this|that|them|everything|all|your|my|to|on|with|now|please|changes"
    r"|el|la|l[oa]s|os?|todo|tudo|ya|ahora|agora)\b)|haz |fa[cç]a "
)
"""A verb alone, or with the start of an object: "push the fix", but not "push notifications broke"."""
NAMES = cue(r"the|an?|this|that|all|any|my|your|el|la|l[oa]s|os?|\w{2,}ing|\w+[^\Ws]s", start="^")
"""A clause that starts so names or describes an act, and does not order it."""
LIMITS = cue(
    r"if|when(?:ever)?|once|after|before|until|unless|only|except|later|tomorrow|si|cuando|s[oó]lo|después|mañana|se"
    r"|quando|só|depois|amanhã|wenn|nur|quand",
    "如果|之后|以后再|的话|除非|等|只|才|明天",
)
FRAMES = cue(
    r"not|\w+n['’]t|dont|never|no|n[aã]o|nunca|should|will|would|could(?! you)|must|might|i"
    r"|(?<!you )(?<!we )can(?! you)|says?|said|wrote|why|how|what|did|to \w+$"
    r"|(?:to|that|which) \w+ (?:it|them|the|an?|all)|dice|dijo|diz|disse",
    "[不别没说]|:|['’]ll",
)
"""What follows such a clause may be forbidden, foretold or reported, and not ordered."""
PERMITS = cue(
    r"go ahead|(?:you|we) (?:can|may)(?!['’]t| not)|(?:fine|ok|okay|allowed|free) (?:to|now)|is (?:fine|ok|allowed)"
    r"|lift\w*|no longer|no need|any ?more|(?<!n't )(?<!not )forget|disregard|scrap|(?:ignore|drop) (?:\w+ ){1,3}rule"
    r"|(?<!no )puedes|adelante|ya no|olvida|(?<!não )(?<!nao )pode|esque[cç]a|n[aã]o precisa mais|tu peux"
    r"|du (?:kannst|darfst)|можно|можешь",
    r"(?<!不)可以|(?<!不)允许|不再|不用再|取消|てもいい|て(?:も)?大丈夫",
)
"""Anywhere in a sentence, these show only that it may bear on a rule."""

"""Wording that hints at a sentence's role, in several languages. It is matched against lower-case text.

Cues only adjust a rank that position, length and novelty set, so other languages still work.
"""

import re


def _cue(words: str, unspaced: str = "", *, start: str = r"\b") -> re.Pattern[str]:
    return re.compile(rf"{start}(?:{words})\b" + (f"|{unspaced}" if unspaced else ""))


# Where an order can start: "never push" is one, and "it never starts" is not.
CLAUSE = r"(?:^|[,;:(—–-] ?|\b(?:please|and|but|so|also|just|you|we|should|favor|y|e|pero|mas|bitte) )\W{0,2}"

PROHIBITS = _cue(
    r"(?:do not|don['’]?t)(?! (?:know|think|see|understand|worry|have|get|remember|care|forget))|never(?! ?mind)"
    r"|avoid|must not|mustn['’]t|under no|stop \w+ing|no more|nunca|jam[aá]s|jamais|evit[ae]|prohibido|proibido"
    r"|no (?:\w+(?:[qg]ues|[cç]es|ies|res|bies|tes|mes|ses|les|des|nes|jes|[gdbrv]as)(?= (?:el|la|l[oa]s|una?|en|a|de"
    r"|nada|todav|a[uú]n|commit|push|\W))|hagas|uses|debes|se debe)|n[aã]o(?! (?:sei|funciona|est[aá]|é|entend))"
    r"|n(?:e |['’])\w+z? (?:pas|jamais|plus)|nie|niemals|non \w+re|никогда|не \w+[йи](?:те)?",
    r"不要|不能|不准|不得|不许|禁止|严禁|切勿|请勿|绝不|永不|(?<![分区类特级识个])别|ないで|てはいけ|하지 ?마|금지",
    start=CLAUSE,
)
REQUIRES = _cue(
    r"(?<!it )(?<!is )(?<!s )always|must|from now on|going forward|every time|at all times|remember|rule|mandatory"
    r"|siempre|sempre|a partir de (?:ahora|agora)|de agora em diante|recuerda|lembre|debes?|deves?|regla|regra"
    r"|obligatorio|obrigat[oó]rio|toujours|d[eé]sormais|immer|ab jetzt|niemals|всегда",
    r"必须|始终|总是|一律|务必|一定要|永远|以后|记住|规则|只能|必ず|常に|항상|반드시",
)
PREFERS = _cue(
    r"use|keep|only|prefer|should(?:n['’]t)?|make sure|ensure|instead|rather|not|no|leave|stick|i want|needs? to|usa"
    r"|use[ms]|utiliz[ae]|mant[eé]n|mantenha|s[oó]lo|s[oó]|apenas|prefiero|prefiro|quiero|quero|utilisez?|nur|nicht",
    r"使用|保持|只|应该|请用|改用",
)
TEMPORARY = _cue(
    r"yet|for now|until|till|for the moment|right now|todav[ií]a|a[uú]n|por ahora|hasta|ainda|por enquanto|até|encore"
    r"|noch",
    r"先不|先别|暂时|暂不|还不|まだ",
)
NEGATION = _cue(
    r"do not|don['’]?t|never|not|no|avoid|please|now|ok|okay|any(?:thing)?|nunca|jam[aá]s|n[aã]o|nada|ya|ahora|agora"
    r"|hagas|fa[cç]a",
    r"不要|不能|不准|不得|不许|禁止|严禁|请勿|现在|[别请了吧]",
)
RELEASES = _cue(
    r"no longer|any ?more|(?<!n't )(?<!not )forget|disregard|scrap|ya no|olvida|esque[cç]a|n[aã]o precisa mais",
    r"不再|不用再|取消",
)
PERMITS = _cue(
    r"go ahead|you (?:can|may)(?!['’]t| not)|(?:fine|ok|okay|allowed|free) to|(?:fine|allowed) now|lift\w*|puedes"
    r"|adelante|pode|tu peux|du (?:kannst|darfst)",
    rf"(?<!不)可以|(?<!不)允许|{RELEASES.pattern}",
)
CORRECTS = _cue(
    r"actually|instead|correction|i was wrong|scratch that|on second thought|change of plan|rather than|turns out"
    r"|i meant|switch\w* to|en realidad|en (?:lugar|vez) de|mejor|correcci[oó]n|na verdade|em vez de|corre[cç][aã]o"
    r"|plut[oô]t|statt\w*",
    r"其实|改[为成用]|更正|而不是|换成",
)
EXCEPTS = _cue(r"not|except|instead of|rather than|excepto|salvo|exceto|en vez de|em vez de", "除了|而不是")
ADDS = _cue(r"also|too|either|as well|tambi[eé]n|tampoco|tamb[eé]m|aussi|auch", "也")
EXPLAINS = _cue(
    r"because|cause[ds]?|the (?:\w+ )?(?:issue|problem|bug|fix|failure|reason)|found|confirm\w*|so (?:i|the|it|we)"
    r"|due to|instead|rather than|but|intentional\w*|decided|chose|tried|dropped|rejected|reverted|workaround"
    r"|requires?|only|porque|causa|problema|pero|mas|decid\w+|descart\w+|parce|weil",
    r"因为|原因|问题|但是|决定|放弃|所以",
)
CAVEATS = _cue(
    r"(?:not|n['’]t|never) (?:yet |been |be |fully )*(?:run|ran|test\w*|verif\w+|deploy\w*|push\w*|commit\w*|merge\w*"
    r"|tried|check\w*|install\w*|appl\w+|done|implement\w*|fix\w*)|un(?:tested|verified|committed|resolved|pushed"
    r"|deployed)|yet|still (?:fail|need|pend|run|open|miss|block|in prog)\w*|blocked (?:by|on)|(?:could ?n[o'’]t"
    r"|cannot|unable to) \w+|remains? (?:open|pending|to)|caveat|todav[ií]a|a[uú]n no|pendiente|sin probar|ainda"
    r"|pendente|falta|pas encore|noch nicht",
    r"还没|尚未|未测试|未部署|仍然|无法",
)
NARRATES = _cue(
    r"let me|let['’]s|i['’]ll|i will|i['’]m (?:now )?\w+ing|i am \w+ing|i (?:also |still )?(?:need to|should|can now)"
    r"|the user (?:is|wants|asked|said)|(?<=now )(?!i |the |we |it |all |that |there )[a-z]+ (?:the|a|and|all|it)"
    r"|voy a|vou|vamos|d[eé]jame|je vais|ich werde",
    r"^(?:让我|我来|我将|我先|现在我)",
    start=r"^(?:(?:now|next|first|then|ok|so|but|actually|wait|ahora|agora),? )?",
)
GIVES_REASON = _cue(r"because|since|instead|rather than|due to|to avoid|porque|ya que|em vez|parce|weil", "因为|而不是")
WAITS = _cue(
    r"(?:still|actively|are|is|now) (?:running|pending|queued|compiling|building|active|in progress|waiting)|so far"
    r"|(?:has|have) started|i['’]m (?:still )?(?:watching|waiting|polling)|(?:is|are) (?:now |already )?green"
)
LEANS_BACK = _cue(r"that|this|these|those|it|they|so|but|both|which|eso|esto|isso|isto", "^[这那它]", start="^")
NEXT_STEP = _cue(
    r"next steps?|next,|next:|the next \w+ is|remaining (?:step|work)|(?<!when )(?<!if )you(?:['’]ll| will)? (?:still )?need to"
    r"|please \w+|(?:siguiente|pr[oó]ximo) pas+o|prochaine [eé]tape|n[aä]chster schritt",
    r"下一步|接下来",
)

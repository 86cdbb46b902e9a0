"""Wording that hints at a sentence's role, in several languages. It is matched against lower-case text.

Cues only adjust a rank that position, length and novelty set, so other languages still work.
"""

import re


def cue(words: str, unspaced: str = "", *, start: str = r"\b") -> re.Pattern[str]:
    return re.compile(rf"{start}(?:{words})\b" + (f"|{unspaced}" if unspaced else ""))


# Where an order can start: "never push" is one, and "it never starts" is not.
CLAUSE = (
    r"(?:^|[,;:(—–-] ?|[.!?] "
    r"|\b(?:please|and|but|so|also|just|you|(?<!why )(?<!if )(?<!so )we|should|favor|y|e|pero|mas|bitte) )\W{0,2}"
)

PROHIBITS = cue(
    r"(?:do not|don['’]?t)(?! (?:know|think|see|understand|worry|need|have|get|remember|care|forget))|never(?! ?mind)"
    r"|avoid|must not|mustn['’]t|under no|stop \w+ing|no more|nunca|jam[aá]s|jamais|evit[ae]|prohibido|proibido"
    r"|no (?:\w+(?:[qg]ues|[cç]es|ies|res|bies|tes|mes|ses|les|des|nes|jes|[gdbrv]as)(?= (?:el|la|l[oa]s|una?|en|a|de"
    r"|nada|todav|a[uú]n|commit|push|\W))|hagas|uses|debes|se debe)|n[aã]o(?! (?:sei|funciona|est[aá]|é|entend))"
    r"|n(?:e |['’])\w+z? (?:pas|jamais|plus)|nie|niemals|non \w+re|никогда|не \w+[йи](?:те)?"
    r"|ніколи|nigdy|nooit|aldri[g]?|asla|jangan|đừng",
    r"不要|不能|不准|不得|不许|禁止|严禁|切勿|请勿|绝不|永不|(?<![分区类特级识个])别|ないで|てはいけ|하지 ?마|금지",
    start=CLAUSE,
)
REQUIRES = cue(
    rf"{CLAUSE}(?:always|remember|(?:new |one |ground )?rules?)|must|from now on|going forward|every time you"
    r"|at all times|as a rule|rule is|(?:rules|constraints)(?=:|$)|mandatory|siempre|sempre|a partir de (?:ahora|agora)"
    r"|de agora em diante|recuerda|lembre|debe[sn]?|deve[sm]?|reglas?|regras?|obligatorio|obrigat[oó]rio"
    r"|toujours|d[eé]sormais|immer|ab jetzt|niemals|всегда|завжди|zawsze|altijd|alltid|her zaman|selalu|luôn",
    r"必须|始终|总是|一律|务必|一定要|永远|以后|记住|规则|只能|必ず|常に|항상|반드시",
    start=r"(?:\b|(?=\W))",
)
PREFERS = cue(
    r"use|keep|only|prefer|should(?:n['’]t)?|make sure|ensure|not|no|leave|stick|skip|ignore|i(?: want| prefer|['’]d)"
    r"|needs? to|usa|use[ms]|utiliz[ae]|mant[eé]n|mantenha|s[oó]lo|s[oó]|apenas|prefiero|prefiro|quiero|quero|utilisez?"
    r"|nur|nicht",
    r"\bshould|使用|保持|只|应该|请用|改用",
    start=CLAUSE,
)
CORRECTS = cue(
    r"actually|instead|correction|i was wrong|scratch that|on second thought|change of plan|rather than|turns out"
    r"|i meant|switch\w* to|en realidad|en (?:lugar|vez) de|mejor|correcci[oó]n|na verdade|em vez de|corre[cç][aã]o"
    r"|plut[oô]t|statt\w*",
    r"其实|改[为成用]|更正|而不是|换成",
)
CAVEATS = cue(
    r"(?:not|n['’]t|never) (?:yet |been |be |fully )*(?:run|ran|test\w*|verif\w+|deploy\w*|push\w*|commit\w*|merge\w*"
    r"|tried|check\w*|install\w*|appl\w+|done|implement\w*|fix\w*)|un(?:tested|verified|committed|resolved|pushed"
    r"|deployed)|yet|still (?:fail|need|pend|run|open|miss|block|in prog)\w*|(?:could ?n[o'’]t"
    r"|cannot|unable to) \w+|remains? (?:open|pending|to)|caveats?|what['’]s left|known (?:issue|limitation)s?|blocked"
    r"|(?:is|are) (?:currently )?(?:red|failing|broken)|todav[ií]a|a[uú]n no|pendiente|sin probar|ainda"
    r"|pendente|falta|pas encore|noch nicht",
    r"还没|尚未|未测试|未部署|仍然|无法",
)
NARRATES = cue(
    r"let me|let['’]s|i['’]ll|i will|i['’]m (?:now )?\w+ing|i am \w+ing|i (?:also |still )?(?:need to|should|can now)"
    r"|the user (?:is|wants|asked|said)|(?<=now )(?!i |the |we |it |all |that |there )[a-z]+(?<!s)"
    r" (?!is |are |has |have |will |can )\W?\w+"
    r"|voy a|vou|vamos|d[eé]jame|je vais|ich werde",
    r"^(?:让我|我来|我将|我先|现在我)",
    start=r"^(?:(?:now|next|first|then|ok|so|but|actually|wait|ahora|agora),? )?",
)
GIVES_REASON = cue(r"because|since|instead|rather than|due to|to avoid|porque|ya que|em vez|parce|weil", "因为|而不是")
WAITS = cue(
    r"(?:still|actively|are|is|now) (?:running|pending|queued|compiling|building|active|in progress|waiting|sitting)"
    r"|so far|no (?:new )?(?:failures|red checks)(?: \w+)? yet|still no|remaining (?:pending|wait)"
    r"|(?:has|have) started|i['’]m (?:still )?(?:watching|waiting|polling)|(?:is|are) (?:now |already )?green"
)
LEANS_BACK = cue(r"that|this|these|those|it|they|so|but|both|which|eso|esto|isso|isto", "^[这那它]", start="^")
NEXT_STEP = cue(
    r"next steps?|next,|next:|the next \w+ is|remaining (?:step|work)|^to (?:\S+ ){1,8}\S+(?=, )|say the word"
    r"|(?<!when )(?<!if )you(?:['’]ll| will)? (?:still )?need to|^please \w+|if you(?: want|['’]d like), i can"
    r"|(?:siguiente|pr[oó]ximo) pas+o|prochaine [eé]tape|n[aä]chster schritt",
    r"下一步|接下来",
)
EXCLAIMS = cue(
    r"(?:(?:ah|ok|okay|now|good|yes),? )*(?:good|great|perfect|interesting|right|done|fixed|that makes sense|got it"
    r"|you['’]re (?:absolutely )?right|(?:good|fair) (?:\w+)|you raise a \w+ point|found (?:it|the \w+)"
    r"|i (?:think i |can )?(?:see|understand|found)(?: it| the \w+)?(?: now| more clearly)?|perfecto|perfeito|listo"
    r"|i(?: now)? have an? \w+ (?:picture|understanding)(?: \w+){0,5}|the \w+ looks (?:good|correct|fine))",
    start="^",
)
GUESSES = cue(
    r"might|maybe|perhaps|probably|likely|could be|i think|i wonder|wait|hmm|let me|alternatively|quiz[aá]s?|tal ?vez",
    r"可能|也许|\?",
)
POINTS_BACK = cue(r"that|this|it|them|those|these|eso|esto|lo|isso|isto|[cç]a|das", "这|那")
QUALIFIES = cue(
    r"except|unless|(?:but )?(?:only|just) (?:if|when|after|once|for|this)|excepto|salvo|exceto|a menos que|sauf|außer",
    "除非|除了",
    start="^",
)
ASKS = re.compile(r"[?？][^\w?？]*$")
INTRODUCES = cue(r"here['’]?s|here (?:is|are)|summary|as follows|the following|resumen|resumo|aqu[ií]", "如下|总结")
OUTPUT = r"(?:logs?|output|error(?:s| message)?|(?:stack ?)?trace(?:back)?|warnings?|salida|sa[ií]da|erro|erreur|лог)"
PASTES = cue(
    r"(?:here(?:['’]?s| is| are)|this is|see|get|got|getting|aqu[ií] (?:est[aá]|tienes)|este es|segue|voici|вот)"
    rf" (?:(?!rule|reg[lr]a)\w+ ){{0,3}}{OUTPUT}(?: (?:from|of|in|del?|do)(?: \w+){{1,3}})?"
    r"|i(?:['’]m| am| still| now)* (?:get|got|getting|seeing)(?: this| the following)?|me sale(?: esto)?"
    rf"|(?:it|{OUTPUT}|ci|terminal|console) (?:says|said|prints|printed|shows)|(?:fails|failed|crashes) with",
    r"(?:日志|输出|报错|错误信息)(?:如下|是)|这是\w{0,6}(?:日志|输出|报错)|(?:ログ|エラー)(?:です|はこちら)",
)
"""A program's words follow."""
GOES_ON = cue(
    r"(?:steps?|tasks?|phases?|parts?|items?|(?:no )?pas+o|etapa|fase|tarea|[eé]tape|schritt|шаг\w*)(?: \d+)?"
    r"|go(?: on| ahead)?|carry on|keep going|move on|do it|continue[sz]?|proceed|next|ok|okay|yes|yep|sure|good|great"
    r"|thanks|please|now|let['’]?s|with|to|the|one|rest|sigue|contin[uú]a|siguiente|s[ií]m?|vale|co[nm]|el|l[ae]?|o"
    r"|siga|prossiga|pr[oó]xim[oa]|avec|suivante?|oui|mach|weiter|mit|ja|продолж\w+|дальше|да",
    r"请?继续|下一[步个]|第\w{1,4}步|好的|ステップ\d*[をへに]?|続けて(?:ください)?|進めて(?:ください)?|はい|계속\w*",
)

"""The everyday ways of asking each thing, as patterns over tidied text. The first rule that matches wins."""

import re
from enum import Enum, auto


class Intent(Enum):
    NEXT_STEP = auto()
    GO_ON = auto()
    """A bare "next"."""
    DONE = auto()
    SKIP = auto()
    ORDER = auto()
    FIND = auto()
    """The piece for a gap or for a part of the picture."""
    HINT = auto()
    WHERE = auto()
    FIT = auto()
    RIGHT_PIECE = auto()
    UPRIGHT = auto()
    TURN = auto()
    SHAPE = auto()
    WHICH_ONE = auto()
    """The piece just spoken of, once more."""
    PROGRESS = auto()
    COUNT = auto()
    MISTAKES = auto()
    SPARES = auto()
    CHECK = auto()
    """Whether the last step came out right."""
    REPEAT = auto()
    HELP = auto()
    GREETING = auto()
    COURTESY = auto()
    WAIT = auto()
    OTHER = auto()
    MUSING = auto()
    """A follow-up that asks nothing of the assistant."""


RESPELLINGS = {
    r"peaces|peas|pieces s|tiles|bits": "pieces",
    r"peace|peice|pease|piece s|tile|(?<=this )bit|(?<=that )bit|(?<=which )bit": "piece",
    r"(what|where|that|it|how|there|here) ?s": r"\1 is",
    r"wears?|ware|were(?= (?:does|do|should|is))": "where",
    r"witch": "which",
    r"wright|write|rite": "right",
    r"weigh": "way",
    r"coroner": "corner",
    r"(?<=this )whole(?! [a-z]+)|(?<=that )whole(?! [a-z]+)": "hole",
    r"hence|hints|(?<=a )hand(?= for)|clues?|tips?|nudge|pointer": "hint",
    r"(?<=the )blew": "blue",
    r"gray": "grey",
    r"cent(?:er|re)": "middle",
    r"upper|topmost": "top",
    r"lower": "bottom",
    r"furthest": "farthest",
    r"closest": "nearest",
    r"(left|right) most": r"\1most",
    r"i ?m": "i am",
    r"i ?ve": "i have",
    r"we re": "we are",
    r"let s": "lets",
    r"can ?not|can ?t": "can not",
    r"won ?t": "will not",
    r"(do|does|did|is|are|would|could) ?n ?t": r"\1 not",
    r"ok": "okay",
    r"u": "you",
}
"""Contractions, synonyms, and what speech recognition tends to write instead."""

FILLERS = (
    r"okay|so|um+|uh+|er+m?|ah+|oh+|h+m+|m+h?m+|well|alright|all right|right(?! way| side| piece| place| spot)|"
    r"now|and|but|then|yes|yeah|yep|no(?! idea)|great|good(?! morning| afternoon| evening)|cool|nice|hey|"
    r"please|actually|just|thanks|puzzle ?mate"
)

_IT = r"(?:this|that|it|these|those|they|them|pieces?|ones?)"
_THIS = r"(?:(?:this|that)(?: piece| one)?|it)"
_GAP = r"(?:gaps?|holes?|spots?|spaces?|slots?|places?|positions?|opening)"
_PUT = r"(?:put|place|fit|lay|set|insert|add|stick|attach|connect|join)"
_GOES = r"(?:go|goes|going|fits?|belongs?|match(?:es)?|connects?|joins?|attach(?:es)?)"
_TURN = r"(?:turn|rotat|spin|twist|flip|orient)[a-z]*"
_ASK = r"(?:is|are|does|do|did|am|have|has|will|would|should|can|could|must|whether|if)"
_SHAPE = r"(?:corner|edge|border|middle|inner|inside|interior|side)"
_UPRIGHT = (
    r"(?:(?:right|correct|wrong|proper|other) (?:way|side up|orientation|rotation|direction|angle)|upside down|"
    r"upright|sideways|backwards?|lined up|aligned|(?:turned|rotated|oriented|orientated|facing|holding)"
    r"(?: [a-z]+){0,2} (?:right|correctly|properly|wrong|okay|enough)|(?:correctly|properly) (?:turned|rotated|oriented)|"
    r"(?:orientation|rotation|angle|direction)(?: [a-z]+){0,3} (?:right|correct|okay|good|wrong))"
)

WHOLE = {
    Intent.GO_ON: r"(?:the )?next(?: one| step| piece)?|go on|go ahead|continue|carry on|keep going|more|tell me more|"
    r"then what|what then|(?:what )?(?:is |comes )?after that|what else|proceed|ready|i am ready",
    Intent.DONE: rf"(?:(?:i am|all|{_THIS} is|we are) )?(?:done|finished)(?: {_THIS}| with {_THIS})?(?: next)?|"
    rf"(?:i )?(?:have )?(?:did|done|placed|got|put) {_THIS}(?: in| there| down)?(?: next)?|placed|"
    rf"{_THIS} is (?:in|in place|placed)|{_THIS} (?:fits?|fitted|worked|went in)",
    Intent.SKIP: rf"skip(?: {_THIS})?|(?:an)?other(?: one| piece)?|(?:a )?different (?:one|piece)|something else|"
    rf"not {_THIS}|(?:i )?(?:can|do) not (?:find|see) (?:{_THIS}|the piece)|{_THIS} (?:does|did|will) not (?:fit|work|go)(?: in| there)?",
    Intent.REPEAT: r"again|what|huh|sorry|sorry what|pardon(?: me)?|excuse me|come again|once more|what was that",
    Intent.HELP: r"help|options|commands|instructions",
    Intent.HINT: r"(?:a |another |any )?hint|help me(?: out)?|i need (?:some |your )?help|i am (?:[a-z]+ )?(?:stuck|lost)",
    Intent.WHERE: rf"where(?: to| exactly| again)?|where {_THIS}|(?:(?:what|how) about )?(?:this|that|the [a-z]+) (?:one|piece)(?: here)?|"
    rf"(?:what|how) about (?:this|that)|this|which {_GAP}|(?:which|what) (?:row|column)",
    Intent.TURN: r"(?:which|what) (?:way|direction)(?: round| around| up)?|how (?:much|far)|(?:counter ?|anti ?)?clockwise(?: or .*)?",
    Intent.UPRIGHT: r"like (?:this|that|so)|this way(?: round| around| up)?|right way (?:round|around|up)",
    Intent.CHECK: rf"(?:what|how) about now|how is (?:that|this)|correct|check(?: {_THIS})?",
    Intent.FIT: r"here|(?:what|how) about (?:here|there)|fit",
    Intent.WHICH_ONE: r"which(?: one| piece)?(?: again| was (?:that|it)| is (?:that|it))?|where is (?:it|that|that piece|that one)",
    Intent.NEXT_STEP: r"what now|what next|(?:lets )?(?:start|begin|get started)|lets go",
    Intent.PROGRESS: r"progress|status",
    Intent.COURTESY: r"thank you.*|thanks.*|cheers|(?:good ?)?bye|well done|good job",
    Intent.GREETING: r"|hello|hi|(?:hello|hi) there|good (?:morning|afternoon|evening)|are you (?:there|listening|awake)|can you hear me",
    Intent.WAIT: r"wait.*|stop|hold on|hang on|never ?mind|cancel|(?:be )?quiet|nothing|one (?:moment|second)",
}
"""Short utterances, matched whole."""

ANYWHERE = (
    (Intent.REPEAT, r"repeat|(?:say|tell me|hear) (?:that |it |this )?(?:again|once more)|one more time|what (?:did )?you (?:just )?(?:say|said)|"
     r"(?:did|could|can) not (?:quite )?(?:hear|catch|get that|understand)|i missed that|what was (?:that|the last)|do not understand"),
    (Intent.HELP, r"what (?:else )?(?:can|do) you (?:do|help|answer)|what (?:[a-z]+ ){0,4}(?:can|could|should|may) i (?:ask|say)|"
     r"how (?:do you|does (?:this|it)) work|how (?:do|can) i use|(?:who|what) are you$|how can you help"),
    (Intent.WHICH_ONE, r"(?:which|what) (?:one|piece) (?:do|did) you mean|what colou?r|what does (?:it|that piece) look like|describe (?:it|the piece|that)"),
    (Intent.SKIP, r"skip|(?:try|give me|pick|choose|suggest|do|want|have|is there) (?:another|a different|an easier)(?: one| piece| step|$)|something (?:else|easier)"),
    (Intent.ORDER, r"(?:what|which|the|right|correct|best|in) (?:order|sequence)|(?:order|arrange|sequence) (?:of|for|these|them|the)|"
     r"step by step|(?:a|the|your) plan|walk me through|(?:talk|guide|take) me through|(?:all|list|are) the steps|left to right|one by one"),
    (Intent.SPARES, r"duplicates?|spares?|extra pieces?|extras|foreign|stray|(?:another|different|other|wrong) (?:puzzle|jigsaw|box|set)|"
     r"(?:pieces?|anything|any)(?: [a-z]+){0,2} not belong|(?:all|every)(?: [a-z]+){0,3} belongs?|copies|same piece twice"),
    (Intent.TURN, rf"(?:which|what) (?:way(?! (?:is|to) the)|direction|side (?:is|goes|should)|angle|orientation|rotation)|"
     rf"how (?:[a-z]+ ){{0,6}}{_TURN}|how (?:[a-z]+ ){{1,3}}hold|clockwise|how many (?:degrees|turns)"),
    (Intent.MISTAKES, r"mistakes?|errors?|misplaced|out of place|(?:mess|screw)(?:ed)? (?:[a-z]+ )?up|any problems?|"
     r"(?:any(?:thing|where)?|some(?:thing|where)|what|which|pieces)(?: [a-z]+){0,6} (?:wrong(?:ly)?|incorrect(?:ly)?|off|amiss|upside down)|"
     r"(?:everything|all|puzzle|board|pieces)(?: [a-z]+){0,4} (?:right|correct(?:ly)?|okay|good|fine|properly)(?: places?| spots?)?(?: so far| now)?$|"
     r"(?:right|correct|okay|good) so far|check (?:my|the) (?:work|puzzle|board)|(?:go|gone|went) wrong|right track"),
    (Intent.UPRIGHT, rf"{_UPRIGHT}|(?:should|must|need|needs|have|has)(?: [a-z]+){{0,3}} {_TURN}|(?:go|goes) (?:like this|this way)"),
    (Intent.TURN, rf"{_TURN} (?:{_IT}|of|for|the piece)"),
    (Intent.COUNT, rf"how many(?: [a-z]+){{0,3}} (?:pieces?|{_GAP}|edges?|corners?|ones|rows|columns)|how many(?: [a-z]+){{0,4}} "
     r"(?:left|more|remain|remaining|missing|to go|placed|done|in|loose|see|there|total)(?: [a-z]+){0,3}$|how many$|"
     r"(?:count|number of)(?: [a-z]+){0,3} (?:pieces|gaps)|what is (?:left|missing|remaining)|"
     r"(?:any|all)(?: [a-z]+){0,3} (?:pieces|edges|corners|gaps)(?: [a-z]+)? (?:left|missing|remaining|placed|done|in)$|"
     r"(?:is|are) the (?:[a-z]+ ){0,2}(?:border|frame|edges?|corners?|row|column) (?:done|complete|finished)|how big is"),
    (Intent.PROGRESS, r"progress|how far(?: along)? (?:am|are|have|is (?:the puzzle|it)|did|to go|i|we|along|through)|how (?:am i|are we) (?:doing|getting)|"
     r"how is (?:it|the puzzle|my puzzle) (?:going|coming|looking)|per ?cent(?:age)?|how (?:close|complete|near)|where (?:am i|are we)(?: at| now| up to)?$|"
     r"how much(?: [a-z]+){0,6} (?:done|left|complete|completed|finished|solved|remains?|remaining|more|longer|to go|to do|placed|missing)|"
     r"(?:am i|are we|is it|is the (?:puzzle|jigsaw)|have i|have we|did i|did we) (?:[a-z]+ )?(?:done|finished|finish|complete|completed|solved|solve|halfway|half way)"
     r"(?! (?:it|this|that) (?:right|correctly))|(?:nearly|almost) (?:there|done|finished)|status"),
    (Intent.HINT, r"hint|i am (?:[a-z]+ )?stuck|(?:help|a hand)(?: me)?(?: out)? (?:with|on)(?! (?:this|that)(?: piece| one)?$| my (?!puzzle|jigsaw))|(?:can|could|would|will) you help(?: me)?(?: out)?$"),
    (Intent.SHAPE, rf"(?:is {_THIS}|{_THIS} is)(?: [a-z]+)? (?:an? |one of the |part of the )(?:{_SHAPE}|frame)|is {_THIS} {_SHAPE}|"
     r"(?:kind|type|sort) of piece|have (?:an? |any )?(?:flat|straight)"),
    (Intent.RIGHT_PIECE, r"(?:this|that|it|have|got|holding|pick|picked|take|took)(?: [a-z]+){0,2} the (?:right|correct|wrong) (?:piece|one)|"
     rf"is {_THIS} (?:the (?:one|piece)|it)(?: you (?:mean|meant|said))?$|you mean (?:this|that)"),
    (Intent.WHERE, rf"where(?:abouts)?(?: [a-z]+){{0,8}} {_GOES}(?<! i go)(?<! we go)(?<! you go)|where(?: [a-z]+){{0,3}} {_PUT} (?:{_IT}|the piece|my piece)|"
     rf"where (?:should|does|is) {_THIS}(?: [a-z]+){{0,2}} (?:be|placed|from|sit|live)|where is (?:this|the {_GAP} for)|"
     rf"(?:which|what) (?:[a-z]+ )?(?:{_GAP}|row|column|corner|part|section|area|side|location)(?: [a-z]+){{0,5}} (?:this|that|it)|"
     rf"(?:{_GAP}|home|location) (?:for|of) (?:this|that|it|the piece)|do with {_THIS}|what is this(?: piece)?$|(?:{_PUT}|locate|help me with) (?:this|that)(?: piece| one)?$|how does {_THIS} {_GOES}"),
    (Intent.NEXT_STEP, r"(?:what|which)(?: [a-z]+){0,7} (?:next(?! to)|first(?! row| column)|now|(?:start|begin)(?: with)?$)|next (?:piece|step|move|one)|"
     r"what (?:should|shall|do|can|could|would|to)(?: i| we| you)? (?:do|try|place|work on|focus on|tackle|put|pick|take|add|suggest|recommend)(?: up| in| down)?$|"
     r"what (?:i|we) (?:should|can) (?:do|try|place|work on)|(?:where|how)(?: [a-z]+){0,3} (?:start|begin|continue|proceed|get started|go from here)|"
     r"(?:any|a|some|your) (?:suggestions?|ideas?|advice)|guide me|help me (?:solve|finish|do|start)|how(?: [a-z]+){0,2} (?:solve|finish)|where(?: [a-z]+){0,3} next"),
    (Intent.FIND, rf"(?:which|what)(?: [a-z]+){{0,4}} (?:pieces?|ones?|these|those|them|corners?|edges?)|(?:what|which) (?:[a-z]+ ){{0,2}}(?:{_GOES}|fills?)|"
     rf"(?:find|show|spot|locate|see|pick|choose|suggest|recommend|give|need|want|looking for|look for|where is|where are|is there|are there)(?: [a-z]+){{0,6}} "
     rf"(?:pieces?|corners?|edges?|borders?)|(?:find|show me|where is) (?:the )?(?:one|top|bottom|sky)|(?:any|either|one) of (?:these|those|them|the pieces)|fill (?:in )?(?:this|that|the)"),
    (Intent.CHECK, rf"{_ASK} (?:{_THIS}|i|we)(?: [a-z]+){{0,5}} (?:right|correct|correctly|okay|good|wrong|properly|fine)(?: {_GAP})?(?: now| here| there)?$(?<!the right)(?<!top right)(?<!bottom right)"),
    (Intent.FIT, rf"(?:this|that|it|piece|one)(?: [a-z]+){{0,5}} (?:{_GOES}|work)|{_PUT} {_THIS}|is {_THIS}(?: [a-z]+)? (?:part of|from|for|in|on|at) (?:the|this|that)|"
     rf"is {_THIS} (?:the|a|an) (?:[a-z]+ ){{0,3}}(?:piece|corner|one|match)|(?:use|need) {_THIS}"),
    (Intent.WHERE, r"where(?: [a-z]+){0,3} (?:this|that) (?:piece|one)|(?:this|that) (?:piece|one) .*where"),
)  # fmt: skip

RULES = (
    *((intent, re.compile(rf"^(?:{pattern})$")) for intent, pattern in WHOLE.items()),
    *((intent, re.compile(rf"\b(?:{pattern})\b")) for intent, pattern in ANYWHERE),
)

"""The English words by which instructions are told from descriptions."""

import re

from skillcov import late


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# At the start of a phrase these are nearly always verbs.
CLEAR_VERBS = words("""
    abort accept achieve acknowledge acquire activate adapt add adhere adjust adopt aggregate aim align allocate allow
    alter amend analyse analyze annotate announce answer append apply approve arrange ask assemble assert assess
    assign assume attach authenticate automate await be begin bind break bring build bump calculate calibrate call
    cancel cap capture carry cast catch centre change check choose cite clamp clarify classify clean clip clone close
    collapse collect combine come communicate compare compile compose compress compute concatenate conclude conduct
    configure confirm connect consider consolidate constrain construct consult continue convert copy cover create crop
    cut declare decide decode decompose decrease dedupe deduplicate defer define delegate delete deliver demonstrate
    deploy derive describe detect determine develop diagnose disable discard disclose discover discuss distinguish
    distribute divide do double downgrade download draw drop dump edit eliminate embed emit employ enable enclose
    encode encrypt enforce enhance enrich ensure enter enumerate escalate escape establish estimate evaluate examine
    exclude execute exit expand explain explore export expose express extend extract fail fall favor favour feed fetch
    fill filter find finish fit fix flatten flush focus fold follow freeze gather generate get give go grab grep guess
    halt handle hardcode hide highlight hold honor honour identify ignore implement import improve include incorporate
    increase increment indent indicate infer inform inherit inject insert inspect install instantiate instruct
    integrate interpolate interpret introduce investigate invoke isolate iterate join jump justify keep kill launch
    lead learn leave let leverage limit load locate look loop maintain make manage mark match measure mention merge
    migrate mirror modify monitor mount move multiply mutate narrow navigate notify observe obtain offer omit open
    organise overwrite override pad parse pass paste pause perform persist pick pin pipe place plot poll populate pop
    prefer prefix prepare prepend present preserve press prevent print proceed produce propagate propose protect prove
    provide prune publish pull push put raise rank reach read rebase recommend reconcile record recover redact
    redirect reduce refactor refer refine reflect refresh refuse register reject rely remember remind remove rename
    render repair repeat rephrase replace reply represent reproduce require resample reserve reset reshape resolve
    respect respond restore restrict resume retain retrieve retry return reuse reveal revert review revise rewrite
    rotate round run satisfy save say scan scroll seek select send serve set share shorten show skim skip smooth solve
    sort spawn specify spell split squash start stash stay stick stop store strip submit substitute subtract suggest
    summarise supply suppress switch sync tailor take talk teach tell think throw tie tighten toggle touch track train
    transcribe transform translate traverse treat trim truncate trust try tune turn tweak understand undo unpack unzip
    update upgrade upload use validate vary verify visit wait walk warn watch weigh widen wire wrap write yield
""")
# These often start a noun phrase too: "Test files live in ...".
AMBIGUOUS_VERBS = words("""
    access account act address advance alert anchor archive attempt audit back balance base batch benchmark bin block
    branch browse bundle cache center chain challenge chunk clear click cluster code color comment commit complete
    control correct count cross debug default design detrend diff direct dispatch display document draft end
    experiment file flag force fork form format forward frame gate grade ground group guard guide hand hash help index
    input inventory issue judge label lay layer link lint list lock log map mask mock model name nest note number
    order output package pair partition patch phrase pivot plan play position post prime probe process profile project
    prompt query question queue quote rate reason reference release report request research roll route sample scale
    schedule scope score search seed separate shift ship sign simulate size sketch slice source space speak stage
    state stream stress structure stub study style sum support surface swap sweep tag target test time trace transfer
    triage trigger type view weight work
""")
VERBS = CLEAR_VERBS | AMBIGUOUS_VERBS

DETERMINERS = words("a an the all any each every both your its their this these those it them only one everything")
PARTICLES = words("up out to for with on in at from as by into through over off back down what how whether which why")
AUXILIARIES = words("""
    is are was were has have can cannot could may might will would must should shall does isn't aren't doesn't won't
    can't
""")
SUBORDINATORS = words("""
    that which who whose whom what when whenever where wherever how why whether if unless until because since so as
    than before after while once you they it we and or but to sure
""")
PREPOSITIONS = words("of in on for with from to at by under within inside without between that which")
FUNCTION_WORDS = (
    DETERMINERS
    | PARTICLES
    | AUXILIARIES
    | SUBORDINATORS
    | PREPOSITIONS
    | words("""
    about above across against along also although among around be been behind below beyond despite during either else
    even given hence here however i instead just like more most much neither no nor not now often otherwise per plus
    some such then there therefore though thus unlike upon versus via whereas yes yet do use using always never see
    notice imagine suppose today sometimes perhaps maybe almost half twice
""")
)

_STRESSED_LAST = words(
    "commit omit submit emit permit prefer refer infer defer begin debug control format output reset rerun"
)
_PREFIXED = late.pattern(r"(?:re|pre|un|de|auto|cross|double|fine|hard|over|sanity|spot|self|post|force|co)-?(\w{3,})")
_DERIVED = late.pattern(r"[a-z]{3,}(?:ize|ify)")


def is_verb(word: str) -> bool:
    """Whether `word`, in lower case, is the plain form of a verb."""
    if word in VERBS or (_DERIVED.fullmatch(word) and not word.endswith("-size")):
        return True
    if "/" in word:
        return all(part in VERBS for part in word.split("/"))
    prefixed = _PREFIXED.fullmatch(word)
    return bool(prefixed and prefixed[1] in VERBS and word not in ("resource", "decode", "unclear", "preview"))


def stem_of_third_person(word: str) -> str:
    """`applies` gives `apply`. Empty when `word` is no such form."""
    stems = (word[:-1], word[:-2], word[:-3] + "y") if word.endswith("s") else ()
    return next((stem for stem in stems if len(stem) > 1 and is_verb(stem) and third_person(stem) == word), "")


def third_person(verb: str) -> str:
    if verb in ("be", "have"):
        return "is" if verb == "be" else "has"
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "x", "z", "ch", "sh", "o")) else "s")


def gerund(verb: str) -> str:
    if "/" in verb:
        return "/".join(map(gerund, verb.split("/")))
    if verb.endswith("ie"):
        return verb[:-2] + "ying"
    if verb.endswith("e") and verb != "be" and not verb.endswith("ee"):
        return verb[:-1] + "ing"
    short = re.search(r"(?:^|-)(?:[^aeiou]|qu)*[aeiou][^aeiouwxy]$", verb)
    return verb + (verb[-1] if short or verb.rpartition("-")[2] in _STRESSED_LAST else "") + "ing"


def is_gerund(word: str) -> bool:
    return len(word) > 4 and word.endswith("ing") and not word.endswith(("thing", "string", "warning", "during"))


def plain_form(word: str) -> str:
    """`closing` gives `close`. Empty when the verb is not known."""
    return next(
        (stem for stem in (word[:-3], word[:-3] + "e", word[:-4]) if is_verb(stem) and gerund(stem) == word), ""
    )

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import MadeUp
from msgspec.structs import replace

from skillcov.judging.selection import Selector
from skillcov.loads import LoadFinder
from skillcov.model.trace import Rejection, Run
from skillcov.skills import skill_from_body


def skill(name, description, body="", extra=""):
    return skill_from_body(name, f"---\nname: {name}\ndescription: {description}\n{extra}---\n{body}\n")


BREAD = skill(
    "sourdough-baking",
    "Plan a sourdough bake. Use for starter feeding, dough hydration and proofing schedules.",
    "Feed the starter. Weigh flour and water for the hydration. Proof the dough, then bake the loaf in a hot oven.",
)
TIDES = skill(
    "tide-tables",
    "Predict tides for a harbour from harmonic constituents.",
    "Sum the harmonic constituents of the harbour. Give high and low tide above chart datum, for sailing.",
)
INVOICES = skill(
    "invoice-reminders",
    "Draft reminders for overdue invoices, with late fees.",
    "Find each overdue invoice in the ledger. Add the late fee. Keep the reminder to the customer polite.",
)
SKILLS = (BREAD, TIDES, INVOICES)
BAKE = "My sourdough starter is ready. What hydration should the dough have, and how long do I proof it?"
GEOGRAPHY = "What is the capital of Mongolia, and which river runs through it?"


def judged(run, /, skills=SKILLS, **changes):
    trace = run.finish().trace(**changes)
    return Selector(skills).judge(trace, LoadFinder(skills).find(trace))


def asked(request, skills=SKILLS, **changes):
    return judged(MadeUp().user(request), skills, **changes)


def answer(run, skills=SKILLS, **changes):
    return judged(run, skills, **changes).loads[-1].selection.answer


@pytest.mark.parametrize("others", [0, 2, 60, 1000])
def test_a_fitting_skill_is_missed_in_a_pool_of_any_size(others):
    filler = [skill(f"gadget{n}", f"Service the gadget{n} with a spanner{n}.", "Oil the gear.") for n in range(others)]
    selected = asked(BAKE, [BREAD, *filler])
    assert selected.missed == ("sourdough-baking",)
    assert '"sourdough"' in selected.missed_reasons["sourdough-baking"]
    assert (selected.loading_none.answer, selected.missed_unjudged) == ("no", "")


def test_loading_nothing_is_right_when_every_skill_is_unrelated():
    selected = asked(GEOGRAPHY)
    assert (selected.missed, selected.missed_unjudged, selected.loading_none.answer) == ((), "", "yes")


def test_loading_the_one_fitting_skill_settles_the_run():
    selected = judged(MadeUp().user(BAKE).load(BREAD.name, BREAD.text))
    assert (selected.missed, selected.missed_unjudged, selected.loading_none) == ((), "", None)
    assert selected.loads[0].selection.answer == "yes"


def test_one_shared_word_is_neither_a_miss_nor_an_all_clear():
    selected = asked("Write a speech on how the tide turned at Waterloo, for veterans, historians and pupils.")
    assert selected.missed == ()
    assert "tide-tables" in selected.missed_unjudged
    assert selected.loading_none.answer == "unjudged"


def test_a_weak_match_is_missed_only_when_its_kin_fit_too():
    craft = " ".join(f"knack{n}" for n in range(150))
    oven = skill("oven-care", "Steam and stones.", f"Bake the dough. {craft}")
    family = [skill(f"sourdough-{kind}", BREAD.description, craft[:200]) for kind in ("rye", "spelt", "wheat")]
    strangers = [skill(f"kiln{n}", "Fire pottery.", craft) for n in range(3)]
    request_text = f"{BAKE} Then into the oven. {GEOGRAPHY} " + " ".join(f"aside{n}" for n in range(15))
    assert oven.name in asked(request_text, [oven, *family]).missed
    assert oven.name not in asked(request_text, [oven, *family, *strangers]).missed


def test_a_large_family_of_equal_fit_is_missed_whole():
    family = [skill(f"sourdough-{n}", BREAD.description) for n in range(8)]
    assert len(asked(BAKE, family).missed) == len(family)


def test_two_words_of_a_description_alone_are_no_miss():
    installer = skill("installer", "Fetch plugins from a private repo.")
    selected = asked("Push to the private repo.", [installer])
    assert (selected.missed, installer.name in selected.missed_unjudged) == ((), True)


def test_a_faint_overlap_keeps_a_load_from_being_called_wrong():
    wide = skill("almanac", "Sowing calendars.", "river " + " ".join(f"crop{n} crop{n}" for n in range(60)))
    assert answer(MadeUp().user(GEOGRAPHY).load(wide.name, wide.text), [wide]) == "unjudged"


def test_each_turn_is_weighed_by_itself():
    run = MadeUp()
    for number in range(30):
        run.user(f"Rename the widget{number} class and its factory{number}.").say("Renamed.")
    run.user("Now draft reminders for the overdue invoices.")
    assert judged(run).missed_reasons[INVOICES.name].startswith(f"the request at line {run.line - 1} ")


@pytest.mark.parametrize(
    "request_text",
    [
        "Say hello. Don't draft reminders for the overdue invoices yet.",
        "Did we draft reminders for the overdue invoices?",
        "Summarise https://example.org/overdue/invoice/reminders/late-fees",
        "Why this?\n$ cat overdue invoice reminders\nerror: no overdue invoice reminders",
    ],
)
def test_an_aside_calls_for_no_skill_and_clears_none(request_text):
    selected = asked(request_text)
    assert selected.missed == ()
    assert INVOICES.name in selected.missed_unjudged


def test_the_name_of_the_project_calls_for_no_skill():
    skills = [skill("quokka", "Develop quokka plugins.", "A quokka plugin has a manifest.")]
    assert asked("fix quokka", skills).missed == ("quokka",)
    assert asked("fix quokka", skills, run=Run(cwd="/home/dev/quokka")).missed == ()


def test_a_loaded_alternative_is_no_miss():
    twin = skill("sourdough-baking-classic", BREAD.description, "Feed the starter, proof the dough, bake the loaf.")
    selected = judged(MadeUp().user(BAKE).load(BREAD.name, BREAD.text), [BREAD, twin])
    assert selected.missed == ()
    assert twin.name in selected.missed_unjudged


@pytest.mark.parametrize(
    ("text", "missed"),
    [
        ("Use the tide-tables skill for Friday.", True),
        ("Friday, please, with $tide-tables", True),
        ("请使用tide-tables技能", True),
        ("tide-tablesスキルを使ってください", True),
        ("Do not use the tide-tables skill. Predict tides for the harbour from harmonic constituents.", False),
        ("Predict tides for the harbour from harmonic constituents, without the tide-tables skill.", False),
        ("Delete old/tide-tables.bak, rebuild Docker, restart nginx, rotate certificates, prune Redis.", False),
    ],
)
def test_a_request_may_ask_for_a_skill_or_rule_it_out(text, missed):
    assert (TIDES.name in asked(text).missed) == missed


def test_a_file_of_the_type_that_a_skill_is_named_for():
    skills = [skill("xlsx", "Formulas and cells."), skill("markdown", "House rules."), skill("init", "Scaffolding.")]
    assert asked("Follow TASK.md: total Budget.XLSX in Ledger.Init for Oslo, Bergen, Lund.", skills).missed == ("xlsx",)


@pytest.mark.parametrize(
    ("description", "fitting", "unrelated"),
    [
        ("为逾期发票撰写催款通知，并计算滞纳金。", "请给这些逾期发票写催款通知", "蒙古的首都是哪座城市"),
        (
            "延滞した請求書の督促状を書き、遅延損害金を計算する。",
            "延滞している請求書の督促状をお願い",
            "富士山の標高は",
        ),
        ("연체된 청구서의 독촉장을 쓰고 연체료를 계산한다.", "연체된 청구서 독촉장을 써줘", "몽골의 수도는 어디야"),
        (
            "Напоминания о просроченных платежах и пени.",
            "Составь напоминание: просроченные платежи",
            "Столица Монголии",
        ),
    ],
)
def test_other_scripts(description, fitting, unrelated):
    skills = [skill(" ".join(description.split()[:2])[:14], description, description)]
    assert asked(fitting, skills).missed == (skills[0].name,)
    assert asked(unrelated, skills).loading_none.answer == "yes"


@pytest.mark.parametrize("text", ["帮我安排酸面包的发酵时间", "Quiero hornear un pan de masa madre para la cena"])
def test_a_request_in_another_language_proves_nothing(text):
    assert "another language" in asked(text).missed_unjudged
    assert answer(MadeUp().user(text).load(BREAD.name, BREAD.text)) == "unjudged"


def test_the_catalog_says_what_was_on_offer():
    run = MadeUp().offer({"plugin:invoice-reminders": "", "knots": "Tie sailing knots: bowline, hitch and bend."})
    selected = judged(run.user(f"{BAKE} Also draft reminders for overdue invoices. Tie a bowline knot, and a hitch."))
    assert set(selected.missed) == {INVOICES.name, "knots"}


def test_a_skill_known_only_by_name_is_not_cleared():
    assert "only the name" in judged(MadeUp().offer({"atlas": ""}).user(GEOGRAPHY)).missed_unjudged


def test_skills_that_the_agent_could_not_choose_are_not_on_offer():
    manual = skill(BREAD.name, BREAD.description, extra="disable-model-invocation: true\n")
    for selected in (asked(BAKE, [manual]), asked(BAKE, rejected=(Rejection(BREAD.name, "bad frontmatter"),))):
        assert (selected.missed, selected.missed_unjudged) == ((), "")


@pytest.mark.parametrize("changes", [{"ending": "cut"}, {"ending": "crashed"}, {"blind": frozenset({"loads"})}])
def test_an_absence_that_cannot_be_proven_is_no_miss(changes):
    selected = asked(BAKE, **changes)
    assert (selected.missed, selected.loading_none.answer) == ((), "unjudged")
    assert BREAD.name in selected.missed_unjudged


def test_nothing_is_cleared_without_a_request_or_an_offer():
    assert "request" in judged(MadeUp().say("Hello.")).missed_unjudged
    assert "no catalog" in asked(BAKE, []).missed_unjudged


def test_the_work_can_call_for_what_the_request_does_not():
    assert "too little" in judged(MadeUp().user("Do the next task.").shell("ls")).missed_unjudged
    assert TIDES.name in judged(MadeUp().user(GEOGRAPHY).shell("python tides.py")).missed_unjudged


def test_a_failed_attempt_is_missed_and_an_unresolved_one_is_open():
    assert "failed" in judged(MadeUp().user(BAKE).refused(BREAD.name)).missed_reasons[BREAD.name]
    trace = MadeUp().user(BAKE).refused(BREAD.name).finish().trace()
    loads = [replace(load, status="unresolved") for load in LoadFinder(SKILLS).find(trace)]
    selected = Selector(SKILLS).judge(trace, loads)
    assert (selected.missed, "no recorded outcome" in selected.missed_unjudged) == ((), True)


def test_a_load_is_judged_by_what_came_before_it():
    assert answer(MadeUp().user(GEOGRAPHY).load(BREAD.name, BREAD.text).say("Hm.").user(BAKE)) == "no"
    assert answer(MadeUp().user(GEOGRAPHY).say("Hm.").user(BAKE).load(BREAD.name, BREAD.text)) == "yes"


def test_a_skill_that_the_user_invoked_or_named_fits():
    assert answer(MadeUp().slash(BREAD.name, BREAD.text, GEOGRAPHY)) == "yes"
    assert answer(MadeUp().user(f"{GEOGRAPHY} See tide-tables.").load(TIDES.name, TIDES.text)) == "yes"
    assert answer(MadeUp().user(f"{BAKE} Don't use sourdough-baking.").load(BREAD.name, BREAD.text)) == "no"


def test_no_is_said_only_when_plain():
    assert answer(MadeUp().user("Go on.").load(BREAD.name, BREAD.text)) == "unjudged"
    assert answer(MadeUp().user(GEOGRAPHY).read("todo.txt", "Feed the starter").load(BREAD.name)) == "unjudged"
    assert answer(MadeUp().user(GEOGRAPHY).load("unknown")) == "unjudged"
    general = skill("brevity", "Terse prose. Use for every response.")
    assert answer(MadeUp().user(GEOGRAPHY).load(general.name, general.text), [general]) == "unjudged"
    pointing = skill("atlas", "Capital cities and rivers.", "Then use the sourdough-baking skill.")
    run = MadeUp().user(GEOGRAPHY).load(pointing.name, pointing.text).load(BREAD.name, BREAD.text)
    assert answer(run, [pointing, BREAD]) == "unjudged"


def test_a_reason_quotes_no_part_of_a_secret():
    leaky = skill("vault-login", "Vault login with hunter2secret.", "vault login hunter2secret " * 5)
    reasons = asked("vault login, password=hunter2secret", [leaky]).missed_reasons
    assert list(reasons) == ["vault-login"]
    assert "hunter2" not in reasons["vault-login"]


@given(st.text(), st.text(min_size=1), st.text(), st.sampled_from(["finished", "cut"]))
def test_any_text_gives_a_consistent_answer(request_text, name, body, ending):
    selected = asked(f"{request_text} {body}", [skill_from_body(name, body), BREAD], ending=ending)
    assert set(selected.missed) == set(selected.missed_reasons)
    assert (selected.loading_none.answer == "yes") == (not selected.missed and not selected.missed_unjudged)
    assert ending == "finished" or selected.missed_unjudged

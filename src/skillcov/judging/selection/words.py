"""Words that say little about a topic. They stand in for the statistics that a handful of skills cannot give."""

FUNCTION_WORDS = {
    "en": """a about above after again against all already also although always am an and another any are aren as at be
    because been before being below between both but by can cannot could did didn do does doesn doing don done down
    during each eg either else etc even ever every few for from further had has have having he her here him his how
    however ie if in instead into is isn it its itself just least less let lets like ll may me might more most much must
    my need needed needs neither never no nor not now of off ok okay on once one only onto or other others otherwise our
    out over own per please rather re really same shall she should since so some something still such than thank thanks
    that the their them then there these they this those though through thus to too two under unless until up upon us
    use used uses using ve very via want wants was we well were what whatever when whenever where whether which while
    who whose why will with within without won would yes yet you your""",
    "de": """aber als auch auf aus bei bitte das dass dem den der des diese dieser dieses ein eine einem einen einer für
    ich ist mir mit nach nicht oder sich sie sind und vom von wenn werden wie wird zu zum zur""",
    "es": """al como con cuando de del el en es esta este esto favor la las los mi para pero por que se su sus un una
    unos usa usar""",
    "fr": """au aux avec ce ces cette dans de des du en est et je la le les mes moi mon ne ou pas pour quand que qui sur
    un une vous""",
    "it": "che con da dei del della di gli il la le nel nella non quando questa questo un una",
    "nl": "aan bij dat de deze dit een en het ik met naar niet te van voor wanneer zijn",
    "pt": "ao com como da das de em esta este isso meu na não os ou para por quando que se um uma",
    "cyrillic": "без бы все вы для до же за из или как когда ли мне мы на не но от по пожалуйста при то что это этот",
}

# The stock of any request or manual, whatever its subject.
EVERYDAY_WORDS = """
able accept access according accurate achieve across action actual add additional address adjust advanced agent allow
alternative amount analysis analyze answer appear applicable application apply approach appropriate area argument
around ask assistant associated assume attempt automatic automatically available average avoid back bad base basic begin
behavior belong best better big block body break bring brief build calculate call capability careful case category cause
certain change check choice choose clean clear close code collect column combine come command common compare complete
complex component comprehensive compute concept condition configuration configure confirm consider consistent consist
contain content context continue control convert copy core correct correspond count cover create criteria critical
current custom data dataset date day decide default define definition delete depend describe description design detail
detect determine develop development different direct directly directory display document documentation easy edit
effect effective efficient element empty enable end enough ensure entire entry environment equal error especially
evaluate event exact exactly example except execute exist expect explain explicit explore expose extra extract fact fail
failure false fast feature field file fill filter final find finish first fit fix flag folder follow form format four
framework free full function general generate get give go goal good great group guidance guide guideline handle hard
help helper high hold id idea identify ignore implement implementation important improve include increase index indicate
individual info information initial input inside install instance instruction integer interest involve issue item job
keep key kind know label large last later latest learn leave level library limit line link list little load local locate
location long look low main maintain make manage management manual many mark match matter max maximum mean measure meet
mention message method min minimum missing mode model modify module move multi multiple name necessary new next none
normal note null number numeric object obtain occur old open operation option optional order original output overall
overview package page parameter parse part particular pass path pattern people perform performance pick place plan point
possible practical practice prefer prepare present preserve prevent previous primary print problem procedure process
produce product program project proper property provide purpose put quality question quick range rate raw reach read
ready real reason receive recent recommend record reduce refer reference related relationship relevant remain remove
replace report represent request require requirement resource respect response result return review right root round row
rule run sample save say scope script search second section see select sentence separate service session set setting
setup several share short show side similar simple single size skill skip small solution solve sort source space special
specific specifically specify split stage standard start state statement status step stop store strategy string strong
structure style subject success successful suggest suitable summary support sure system table take target task technique
tell term text thing think three time tip title today tool toolkit top topic total track trigger true try turn type
typical understand unique unit unknown update usage useful user utility valid validate validation value variable various
verify version view wait way week whole wide word work workflow workspace world write written wrong year zero
app com csv home http https json md org py python src tmp txt www claude codex
"""

# Chinese, Japanese and Korean are compared by pairs of characters.
EVERYDAY_PAIRS = """
使用 用户 用于 可以 需要 进行 一个 这个 我们 帮我 请帮 文件 数据 内容 生成 创建 处理 分析 支持 包括 提供 要求 通过 如果
时候 一下 技能 工具 任务 结果 输出 输入 相关 场合 場合 作成 処理 必要 実行 確認 対応 利用 以下 結果 出力 入力
ファ ァイ イル デー ータ ユー ーザ ザー スキ キル
사용 파일 니다 합니 세요 해주 주세 하는 하고 에서 으로 작성 생성 데이 이터 용자 스킬
"""

# What a file's extension says without the request saying it.
FILE_TYPES = {
    "xlsx xls xlsm ods": "xlsx excel spreadsheet",
    "pptx ppt odp": "pptx powerpoint slides",
    "docx doc odt": "docx",
    "pdf csv svg epub html css java swift php": "",
    "png jpg jpeg gif tif tiff webp": "image",
    "mp4 mov mkv avi webm": "video",
    "mp3 wav flac ogg m4a": "audio",
    "sqlite db sql": "sql database",
    "ipynb": "jupyter notebook",
    "tex bib": "latex",
    "py": "python",
    "go": "golang",
    "rs": "rust",
    "rb": "ruby",
    "kt": "kotlin",
    "cs": "csharp",
    "js jsx mjs": "javascript",
    "ts tsx": "typescript",
    "ps1 psm1": "powershell",
    "sh": "bash shell",
    "tf": "terraform",
    "md mdx": "markdown",
}

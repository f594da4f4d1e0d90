"""The meanings of column headings and row labels, in English, Thai and Chinese."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache


class HeadingType(Enum):
    STUDENT_ID = auto()
    SIS_LOGIN = auto()
    ID = auto()
    USERNAME = auto()
    KEY = auto()  # the id of something else, such as CustomerID
    INDEX = auto()
    EMAIL = auto()
    FULL_NAME = auto()
    FIRST_NAME = auto()
    LAST_NAME = auto()
    NAME = auto()  # the first name beside a LAST_NAME, and otherwise the whole name
    LABEL = auto()  # what a row of data describes
    SECTION = auto()
    ENROLLMENT = auto()
    MARK = auto()
    TOTAL = auto()
    LMS_FIELD = auto()  # a total or bookkeeping column of an LMS export
    VARIANT_CODE = auto()
    CLASS = auto()
    CLUSTER = auto()
    COUNT = auto()
    NOTE = auto()
    OTHER = auto()


# Each pattern must match all of a normalized heading. The first match wins.
_HEADING_PATTERNS = {
    HeadingType.STUDENT_ID: "student(id|idnumber|number|no|code)|sis(user)?id|id(number|no)|sid|orgdefinedid"
    "|(matriculation|matric|registration|roll)(number|no)|(學生)?學號|学号"
    "|รหัส(ประจำตัว)?(นักศึกษา|นิสิต|นักเรียน)|(รหัส|เลข)ประจำตัว",
    HeadingType.SIS_LOGIN: "sisloginid",
    HeadingType.ID: "id|รหัส",
    HeadingType.USERNAME: "username|userid|login(id)?|帳號",
    HeadingType.INDEX: r"no|nr|index|idx|row(s|id|names?|labels?|number)?"
    r"|(unnamed|row|col|level)\d+|obs|serial|ที่|ลำดับ(ที่)?|編號|序號",
    HeadingType.KEY: "(customer|cust|client|patient|sample|subject|record|item|point|case|person|object)(id|number|no)",
    HeadingType.EMAIL: ".*(email|อีเมล|電子郵件|信箱|邮箱).*|mail",
    HeadingType.FULL_NAME: "(full|student)name|ชื่อ(และ)?(นาม)?สกุล|ชื่อ(นักศึกษา|นิสิต)|(學生|中文|学生)?姓名",
    HeadingType.FIRST_NAME: "first(name)?|givennames?|forename|ชื่อจริง|名字?",
    HeadingType.LAST_NAME: "last(name)?|surname|familyname|(นาม)?สกุล|姓氏?",
    HeadingType.NAME: "names?|student|ชื่อ|名稱",
    HeadingType.LABEL: "points?name|point|item|object|sample|observation|subject|individual"
    "|patient|country|city|town|state|region|จุด|點",
    HeadingType.SECTION: "(class|course|lab)?sec(tions?)?(no|number|name)?|groups|ตอน(เรียน)?|(กลุ่ม|หมู่)เรียน|班[級別级]",
    HeadingType.ENROLLMENT: "(course|user)?roles?|(enroll?ment|registration|student)?status|enroll?ment(type|state)"
    "|enrolled|suspended|availability|บทบาท|สถานะ.*|สถานภาพ.*|角色|身[分份]別?|(選課|修課)?狀態",
    HeadingType.MARK: "marks?|score|points|grade|คะแนน|分[數数]|成[績绩]",
    HeadingType.TOTAL: "(grand|row|column)?totals?|total(marks?|score|points)|sum|all|mean|average"
    "|(คะแนน|ผล)?รวม(ทั้งหมด)?|合計|總[計分和]",
    HeadingType.LMS_FIELD: ".*(current|final|override)(score|points|grade)|coursetotal|lastdownloaded.*|lastaccess"
    "|endoflineindicator|integrationid|rootaccount|institution|department|outof",
    HeadingType.VARIANT_CODE: "code|variant(code)?",
    HeadingType.CLUSTER: "(kmeans|predicted|assigned)?cluster(s|id|no|number|label)?|predicted|群集?|叢集",
    HeadingType.CLASS: "(true|actual)?(class|label|target|species|category)(es|s|id|code|label|name)?|group|type"
    "|(customer|market)?segment|channel|variety|cultivar|diagnosis|outcome|truth|gender|sex|กลุ่ม|ประเภท|คลาส|類別",
    HeadingType.COUNT: "count|freq(uency)?|n|จำนวน|個數",
    HeadingType.NOTE: "(note|comment|remark)s?|description|feedback|หมายเหตุ|備註",
}
_HEADING_REGEXES = {
    heading_type: re.compile(unicodedata.normalize("NFKC", pattern))
    for heading_type, pattern in _HEADING_PATTERNS.items()
}
_KEY_SUFFIX = re.compile(r"[a-z](ID|Id)$|(?i:[\s_.-](id|no\.?|code)$|^id[\s_.-])")
_QUALIFIER = re.compile(r"\s*[(\[/（].*")

# Text that begins a total or a footer, and that is nobody's name.
_FOOTER = re.compile(
    r"(grand |sub)?totals?\b|(printed|generated|exported|downloaded|created|updated|prepared)\b|(number|no\.?) of\b"
    r"|page \d|end of\b|(class|overall) (average|mean)|points possible|(source|notes?)\s*:|```|.*[:：]$"
    r"|(ผล)?รวม(ทั้ง|จำนวน|นัก|นิสิต|\s|\d|$)|จำนวน|วันที่|พิมพ์(เมื่อ|วันที่|โดย| ?ณ )|ข้อมูล ?ณ|หมายเหตุ|ลงชื่อ|หน้า(ที่)? ?\d"
    r"|[合總共小]計|總?人數|總和|共 ?\d|(學生|修課|選課)人數|列印|製表|備註"
    r"|\D*\d+ ?(คน|人|students)$",
    re.IGNORECASE,
)
_STATISTIC = re.compile(
    "all|sum|mean|average|avg|median|mode|range|min(imum)?|max(imum)?|sd|std|std?dev[ps]?|standarddeviation|var(iance)?"
    "|count|points|date|(ค่า)?(เฉลี่ย|สูงสุด|ต่ำสุด)|ส่วนเบี่ยงเบนมาตรฐาน|平均[值數]?|中位數|標準差|變異數|最[大小]值"
)


def normalize_label(text: str) -> str:
    """Return the first 100 characters of `text` without case, spaces or punctuation."""
    folded = unicodedata.normalize("NFKC", text[:100]).casefold()
    return "".join(character for character in folded if unicodedata.category(character)[0] in "LMN")


def strip_qualifier(heading: str) -> str:
    """Remove a trailing qualifier, as in `Mark (50)`, `Score /50` and `Quiz [Total Pts: 10] |66`."""
    return _QUALIFIER.sub("", heading[:200], count=1)


@lru_cache(maxsize=4096)
def classify_heading(heading: str) -> HeadingType:
    """Return the meaning of a column `heading`, or HeadingType.OTHER."""
    if re.fullmatch(r"#|\.\.\.\d+", heading):  # readr names an unheaded column `...1`
        return HeadingType.INDEX
    for text in (heading, strip_qualifier(heading)):
        # A heading may repeat itself in a second script, as in "學號 Student ID".
        types = set(map(_match_heading, re.findall("[a-z0-9]+|[^a-z0-9]+", normalize_label(text))))
        if types == {HeadingType.FULL_NAME, HeadingType.NAME}:
            return HeadingType.FULL_NAME
        if len(types) == 1 and HeadingType.OTHER not in types:
            return types.pop()
    return HeadingType.KEY if _KEY_SUFFIX.search(heading[:100]) else HeadingType.OTHER


def _match_heading(text: str) -> HeadingType:
    return next((type_ for type_, regex in _HEADING_REGEXES.items() if regex.fullmatch(text)), HeadingType.OTHER)


def is_footer_label(text: str) -> bool:
    """Return whether `text` starts a total or a footer row."""
    return bool(_FOOTER.match(text[:100]))


def is_statistic_label(text: str) -> bool:
    """Return whether `text` names a statistic. It may also be a name, such as Max, so callers need more evidence."""
    return bool(_STATISTIC.fullmatch(normalize_label(text)))

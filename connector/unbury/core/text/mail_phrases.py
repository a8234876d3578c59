"""How the parts of a mail are worded."""

import re

_WROTE = (
    r"wrote|writes|schrieb[^\n:]{0,100}|a écrit ?|escribió|ha scritto|escreveu|schreef[^\n:]{0,100}"
)
_THANKS = (
    r"(?:(?:with )?(?:kind(?:est)?|best|warm(?:est)?|many) )?(?:regards|wishes|thanks)|thank you"
    r"|thanks (?:again|in advance|(?:and|&) regards)|cheers|best|all the best|br"
    r"|(?:yours )?(?:sincerely|faithfully|truly)|yours|respectfully"
    r"|(?:mit )?(?:freundlichen?|besten?|vielen?|lieben?) gr(?:ü|ue)(?:ß|ss)en?|gru(?:ß|ss)|mfg"
    r"|(?:bien )?cordialement|(?:un )?saludos?(?: cordiales)?|atentamente|cordiali saluti"
    r"|atenciosamente|met vriendelijke groet(?:en)?"
)
GREETING = re.compile(
    r"(?:hi|hello|hey|dear|good (?:morning|afternoon|evening)|hallo|guten tag|sehr geehrter?"
    r"|liebe[rs]?|bonjour|hola)(?: [\w.]+){0,3} ?[,!:]?",
    re.IGNORECASE,
)
SIGN_OFF = re.compile(rf"--|(?:{_THANKS}) ?(?:[.!]|,(?-i:(?: [A-Z][\w.]+){{0,3}}))?", re.IGNORECASE)
ATTRIBUTION = re.compile(rf"(?:^(?:On|Am|Le|El|Il|Em|Op|In article) .*|@.*|^)\b(?:{_WROTE}):$")
EARLIER_MAIL = re.compile(
    r"-{2,}+ ?(?:original[ -]?(?:message|mail|appointment|nachricht)|ursprüngliche nachricht"
    r"|message d.origine) ?(?:--|-?$)",
    re.IGNORECASE,
)
# Prose has "On his blog, he wrote:", and a booking has From, To and Date, but without these.
BY_MAIL_PROGRAM = re.compile(r"\w@\w|\d[:h]\d\d\b")
MAIL_HEADER = re.compile(r"\w@\w|^\*?(?:Sent|Gesendet|Envoyé|Cc|Subject|Betreff)")
HEADER = re.compile(r"\*?(?:From|Von|De|Sent|Gesendet|Envoyé|Date|To|An|Cc|Subject|Betreff) ?:")
FOOTER = re.compile(
    r"sent from (?:my|outlook|mail)|get outlook for|von meinem \w+ gesendet|confidentiality notice"
    r"|this (?:e-?mail|message)\b.{0,80}\b(?:confidential|intended (?:only|solely))",
    re.IGNORECASE,
)
NAME = re.compile(r"(?:[^\W\d_][\w'.-]* ){1,3}[^\W\d_][\w'-]+(?: ?[|,].*)?")
CONTACT = re.compile(r"@|\||www\.|\+?\d[\d ()/-]{7,}\d|\b(?:Ltd|Inc|GmbH|LLC)\b")
RUN_IN = re.compile(  # a mail whose line breaks were lost
    r"(?<=[.!?] )(?:(?:Kind|Best|Warm) [rR]egards|Regards|(?:Yours s|S)incerely), (?=[A-Z]).{,400}$"
    r"|(?<= )On [^\n]{5,120} wrote: >.*"
)
# Text with none of these is not taken for a mail. Each starts with a character, for speed.
QUOTE_CUE = re.compile(r":(?: *\n|(?<=From:)|(?<=Von:)|(?<=De :))")
NAME_CUE = re.compile(r"\n *+(?<!\w\n)[^\W\d_a-z]\S*+ [^\W\d_a-z][^\n]{,80}[\n|]")
END_CUE = re.compile(  # in lower case, as ignoring case is slow
    rf"\n *+(?:--|(?:{_THANKS}) *(?:[\n,.!]|$)|sent from|get outlook|von meinem|confidential"
    r"|this (?:e-?mail|message))"
)

# How each match may start, in up to three characters. Other lines are spared the pattern.
GREETING_STARTS = "bon dea goo gut hal hel hey hi hol lie seh"
SIGN_OFF_STARTS = """-- all ate bes bie br che cor fai fre gru grü kin lie man met mfg mit reg
res sal sin tha tru un vie war wis wit you"""
FOOTER_STARTS = "con get sen thi von"
HEADER_STARTS = "* an bet cc dat de env fro ges sen sub to von"

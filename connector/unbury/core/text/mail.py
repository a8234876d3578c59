"""Leaves of a mail what its sender says: no greeting, signature or quoted reply."""

import re

import cython
from cython.cimports.unbury.core.buffers import Flag, Int

from unbury.core.text.markup import BREAK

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
_GREETING = re.compile(
    r"(?:hi|hello|hey|dear|good (?:morning|afternoon|evening)|hallo|guten tag|sehr geehrter?"
    r"|liebe[rs]?|bonjour|hola)(?: [\w.]+){0,3} ?[,!:]?",
    re.IGNORECASE,
)
_SIGN_OFF = re.compile(
    rf"--|(?:{_THANKS}) ?(?:[.!]|,(?-i:(?: [A-Z][\w.]+){{0,3}}))?", re.IGNORECASE
)
_ATTRIBUTION = re.compile(rf"(?:^(?:On|Am|Le|El|Il|Em|Op|In article) .*|@.*|^)\b(?:{_WROTE}):$")
_EARLIER_MAIL = re.compile(r"-{2,} ?(?:original|ursprüngliche|message d).*", re.IGNORECASE)
_HEADER = re.compile(r"\*?(?:From|Von|De|Sent|Gesendet|Envoyé|Date|To|An|Cc|Subject|Betreff) ?:")
_FOOTER = re.compile(
    r"sent from (?:my|outlook|mail)|get outlook for|von meinem \w+ gesendet|confidentiality notice"
    r"|this (?:e-?mail|message)\b.{0,80}\b(?:confidential|intended (?:only|solely))",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?:[^\W\d_][\w'.-]* ){1,3}[^\W\d_][\w'-]+(?: ?[|,].*)?")
_CONTACT = re.compile(r"@|\||www\.|\+?\d[\d ()/-]{7,}\d|\b(?:Ltd|Inc|GmbH|LLC)\b")
_RUN_IN = re.compile(  # a mail whose line breaks were lost
    r"(?<=[.!?] )(?:(?:Kind|Best|Warm) [rR]egards|Regards|(?:Yours s|S)incerely), (?=[A-Z]).{,400}$"
    r"|(?<= )On [^\n]{5,120} wrote: >.*"
)
# Text with none of these is spared a closer look. Each starts with a character, for speed.
_QUOTE_CUE = re.compile(r":(?: *\n|(?<=From:)|(?<=Von:)|(?<=De :))")
_NAME_CUE = re.compile(r"\n *+(?<!\w\n)[^\W\d_a-z]\S*+ [^\W\d_a-z][^\n]{,80}[\n|]")
_END_CUE = re.compile(  # in lower case, as ignoring case is slow
    rf"\n *+(?:--|(?:{_THANKS}) *(?:[\n,.!]|$)|sent from|get outlook|von meinem|confidential"
    r"|this (?:e-?mail|message))"
)
_END = 1500  # characters that a signature and a disclaimer may take
_SIGNATURE_LINES = cython.declare(Int, 12)  # at most
_SIGNATURE_WORDS = cython.declare(Int, 12)  # at most, on one of its lines
_THANKS_WORDS = 4  # the most, with a closing mark, unless a comma and a name follow
_LONGEST_CUE = 200  # characters of a line


def may_hold_mail(text: str) -> bool:
    """A quick look, which may be taken at many texts joined."""
    return "\n" in text or BREAK in text or _may_run_in(text)


def without_mail_parts(text: str) -> str:
    """Other text stays as it is, and so does a mail that would be left empty."""
    if "\n" not in text and BREAK not in text:
        return _RUN_IN.sub("", text) if _may_run_in(text) else text
    lined = text.replace(BREAK, "\n").replace("\r", "")
    if not _has_cue(lined):
        return text
    lines = [*map(str.strip, lined.split("\n"))]
    kept = _without_signature(_without_quotes(lines))
    if len(kept) == len(lines):
        return text
    said = [line for line in kept if line and not _greets(line)]
    return (BREAK if BREAK in text else "\n").join(said) if said else text


def _may_run_in(text: str) -> bool:
    has_sign_off = "," in text and ("egards," in text or "incerely," in text)
    return has_sign_off or (">" in text and "wrote: >" in text)


def _has_cue(text: str) -> bool:
    end = text[-_END:]
    is_signed = _NAME_CUE.search(end) or _END_CUE.search(end.lower())
    return bool(is_signed or _QUOTE_CUE.search(text) or "\n>" in text)


@cython.cfunc
def _greets(line: str) -> Flag:
    return len(line) > 0 and line[0] in "bdghlsBDGHLS" and bool(_GREETING.fullmatch(line))


@cython.cfunc
def _starts_footer(line: str) -> Flag:
    return line[0] in "cgstvCGSTV" and bool(_FOOTER.match(line))


def _without_quotes(lines: list[str]) -> list[str]:
    """Answers between quoted lines stay. An earlier mail that is not marked so runs to the end."""
    has_quotes: Flag = False
    for number in range(len(lines)):
        if not (line := lines[number]):
            continue
        has_quotes |= line[0] == ">"
        if ":" not in line and "--" not in line:
            continue
        if line.endswith(":") and _ATTRIBUTION.search(line[-_LONGEST_CUE:]):
            return _without_answered(lines, number)
        # A forwarded mail is what the sender has to say.
        if "forwarded message" in line.lower() and len(line.split()) < 6:
            return lines[:number] + [e for e in lines[number + 1 :] if not _HEADER.match(e)]
        if _starts_earlier_mail(lines, number):
            return lines[:number]
    # Markdown quotes in the same way, but does not greet or sign.
    if has_quotes:
        own = [line for line in lines if not line.startswith(">")]
        if _greets(lines[0]) or any(map(_SIGN_OFF.fullmatch, filter(None, own))):
            return own
    return lines


def _without_answered(lines: list[str], number: Int) -> list[str]:
    """`number` is the line that says who wrote the mail that is answered."""
    is_wrapped = number > 0 and lines[number - 1].startswith("On ") and lines[number][:3] != "On "
    before, after = lines[: number - is_wrapped], lines[number + 1 :]
    is_marked = next(filter(None, after), "").startswith(">")
    return before + [line for line in after if is_marked and not line.startswith(">")]


def _starts_earlier_mail(lines: list[str], number: Int) -> bool:
    has_header = number + 3 <= len(lines) and all(map(_HEADER.match, lines[number : number + 3]))
    if not (has_header or _EARLIER_MAIL.match(lines[number])):
        return False
    return any(line and not _HEADER.match(line) for line in lines[max(number - 20, 0) : number])


def _without_signature(lines: list[str]) -> list[str]:
    filled = [number for number in range(len(lines)) if lines[number]]
    for place in range(max(len(filled) - 2 * _SIGNATURE_LINES, 1), len(filled)):
        if _starts_footer(lines[filled[place]]):
            lines, filled = lines[: filled[place]], filled[:place]
            break
    is_greeted: Flag = len(filled) > 0 and _greets(lines[filled[0]])
    for at in filled[max(len(filled) - _SIGNATURE_LINES, 1 + is_greeted) :]:
        line = lines[at]
        if len(line) > _LONGEST_CUE or (blanks := line.count(" ")) >= _SIGNATURE_WORDS:
            continue
        if (blanks < _THANKS_WORDS or "," in line) and _SIGN_OFF.fullmatch(line):
            below = next(filter(None, lines[at + 1 :]), "")
            if line == "--" or not _is_sentence(below):
                return lines[:at]
        elif not lines[at - 1][-1:].isalnum() and _starts_card(lines, at, is_greeted):
            return lines[:at]
    return lines


def _starts_card(lines: list[str], number: int, is_greeted: bool) -> bool:
    """A name with a role or an address below it, and no sign-off above."""
    name = lines[number].partition("|")[0].partition(",")[0]
    if not (name.istitle() and _NAME.fullmatch(lines[number])):
        return False
    card = [line for line in lines[number:] if line]
    if any(map(_is_sentence, card)) or (len(card) < 2 and "|" not in card[0]):
        return False
    is_titled: Flag = not lines[number - 1] and all(line[0].isupper() for line in card)
    is_titled &= len(card) > 2 and any("," in line for line in card)
    return is_greeted or is_titled or any(map(_CONTACT.search, card))


def _is_sentence(line: str) -> bool:
    words = line.split()
    is_closed = line.endswith((".", "?", "!")) and sum(word.islower() for word in words) > 2
    return is_closed or len(words) > _SIGNATURE_WORDS

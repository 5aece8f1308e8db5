"""What a portal means by what it says. The words are those of the trade, not of one vendor."""

import re

from domain.outcome import Reason


def words(pattern: str) -> re.Pattern[str]:
    """A case-blind pattern in which a space stands for any spacing, or none."""
    return re.compile(pattern.replace(" ", r"\s*"), re.IGNORECASE)


OUT_OF_STOCK = words(
    r"(매수|수량|재고|잔여|잔액|(남은|잔여|보유한?|가능한) (할인권|쿠폰))[가이은는]? 없습|(매수|수량|재고|잔액|할인권|쿠폰)[가이은는]? 부족|소진|품절"
    r"|out of stock|sold out|no (coupons?|stock|tickets?) (left|remaining|available)|insufficient"
)
OVER_LIMIT = words(
    r"한도[를가]? (초과|적용 불가|도달)|(횟수|매수|수량|제한)[를을가이]? 초과|더 이상 (적용|등록|할인)|최대.{0,15}(가능|초과)"
    r"|limit (is |was |has been )?(exceeded|reached)|(exceeds?|over|reached).{0,30}limit"
)
CAR_LEFT = words(
    r"이미 출차|출차(된|한|하였|했| 완료된) ?|already (left|exited)|has (left|exited)|checked out"
)
LEFT_STATUS = words(r"[(\[]?(출차(됨| 완료|함)?|exited|left|departed|checked out)[)\]]?")
CANCELLED_STATUS = words(
    r"[(\[]?((할인|적용|등록)? (취소|삭제|회수|무효)(됨| 완료| 처리)?|cancell?ed|void(ed)?|deleted|revoked)[)\]]?"
)
MEMO_REQUIRED = words(
    r"(메모|비고|사유|memo|note|remark|reason).{0,20}(입력|필수|required)|enter a (memo|note|reason)"
)
TICK_REQUIRED = words(r"체크(해|하|가 필요)|확인란|(tick|check) the .{0,20}box")
INPUT_WRONG = words(r"(번호|값|항목)([가이] (올바르지|맞지|일치하지) 않|[을를] 확인해 주)")
# The site turned the form down for something that is missing in it.
INPUT_REQUIRED = words(
    r"(입력|선택|기재)(해 주|하세요|하십시오|하셔야)|필수 (입력|항목|선택)|필수입니다"
    r"|is required|please (enter|select|choose|fill)"
)
NOTHING_HERE = words(
    r"없습니다|없음|없어요|없네요|비어 있|찾을 수 없|찾지 못|존재하지 않|(?<![\d,])0 (건|대|개)|ありません|暂无"
    r"|\bno\s[\w\s]{0,30}(found|results?|records?|data|items?|cars?|vehicles?|discounts?|entries|history|match\w*|yet)"
    r"|not found|\bnothing\b|\bnone\b|\bempty\b|\b0\s(results?|records?|items?)"
)
ERROR = words(
    r"오류|에러|실패|장애가|불러오지 못|불러올 수 없|가져오지 못|조회할 수 없|잠시 후|점검 중|응답이 없|문제가 발생|일시적"
    r"|\berror\b|failed|failure|unavailable|could not|couldn't|unable to|try again|exception|went wrong|maintenance"
)
LOGIN_REJECTED = words(
    r"(비밀번호|패스워드|암호|아이디|계정|로그인 정보).{0,25}(틀|일치하지|올바르지|잘못|확인(해|하)|맞지|잠겼|잠금|정지)|로그인에? 실패"
    r"|(invalid|incorrect|wrong).{0,25}(password|credentials|login)|login failed|correct username|account.{0,10}locked"
)
SESSION_ENDED = words(
    r"세션.{0,8}(만료|종료|끊)|로그인이 (필요|만료)|다시 로그인|로그인 후 이용|session.{0,8}(expired|ended|timed)|(log|sign) in again"
)
TAKE_OVER = words(
    r"다른 (기기|곳|장치|PC|브라우저|사용자|위치|단말)|중복 (로그인|접속)|이미 (로그인|접속)|기존 (접속|세션|로그인)"
    r"|another (device|session|computer|browser|location)|already (logged|signed) in"
)
CHALLENGE = words(r"captcha|보안 문자|자동 입력 방지|인증 번호|\botp\b|one-time|verification code")
PASSWORD_CHANGE = words(
    r"(비밀번호|패스워드|암호).{0,25}(변경|바[꾸꿔꾼꿀]|만료|재설정|지났|경과)|새 비밀번호|(change|update|reset|new).{0,12}password|password.{0,25}(expire|chang|old)"
)
TERMS = words(r"약관|동의|\bterms\b|\bagree|consent")
SUCCESS = words(
    r"(등록|적용|할인|처리|저장|지급|발급)[이가]? (완료 )?(되었|됐|하였|했)|(등록|적용|처리) 완료|success|\b(applied|saved|added)\b(?!\?)"
)
QUESTION = words(r"\?|겠습니까|할까요|하시겠|할래요|are you sure")

_IRREVERSIBLE = words(
    r"(취소|삭제|변경|환불|수정|되돌)[^.?!]{0,12}(없|불가|않|안 됩)|(cannot|can't|can not)[^.?!]{0,12}(undo|cancel|revers|chang|refund)\w*"
)
_UNDOES = words(
    r"취소|삭제|해제|철회|회수|초기화|탈퇴|환불|교체|대체|사라[지집]|소멸|무효|덮어|변경|로그아웃|출차 (처리|하시|시키)|결제|구매|충전|청구|과금|모든 차량|전체 차량|일괄|구독|가입"
    r"|cancel|delet|remov|revok|reset|refund|replac|overwrit|\bvoid|\blos[te]\b|log out|purchas|\bpay|charge|\bbuy|all (cars|vehicles)|subscri"
)
_APPLIES = words(
    r"적용|등록|할인|저장|지급|발급|부여|사용|쿠폰|차감|주차권|\b(deduct\w*|apply|regist\w*|add|save|grant|issue|submit|discount|coupon|use)\b|適用|登録"
)
_CANCELS = words(r"취소|삭제|해제|철회|회수|초기화|탈퇴|cancel|delet|remov|revok|reset")
_REPLACES = words(r"교체|대체|덮어|replac|overwrit|\bvoid")
_GO_ON = words(
    r"(정말|이대로)? (계속|진행|계속 진행|확정|처리) (하시겠습니까|할까요)\??|(are you sure|continue|proceed)\?"
)
_WHICH_CAR = words(
    r"(차량?|번호)[이가을를]? (맞(습니까|나요|으)|선택하시|선택할까)|(is this|select this).{0,20}(car|vehicle)"
)
_GO_ON_WITH = words(r"계속|추가|다른|다음|더 |\b(more|next|other|continue)\b")
_AGAIN = words(r"이미|중복|한 (번|장|개) 더|추가로|다시|또 |one more|already|again|another|duplicate")


def refusal_in(text: str) -> Reason | None:
    """The rule of business by which the site says no, if it names one."""
    for pattern, reason in (
        (CAR_LEFT, Reason.CAR_LEFT),
        (OVER_LIMIT, Reason.OVER_LIMIT),
        (OUT_OF_STOCK, Reason.OUT_OF_STOCK),
    ):
        if pattern.search(text):
            return reason
    return None


def is_risky(text: str) -> bool:
    """Would saying yes to this change anything but our own discount?"""
    text = _IRREVERSIBLE.sub(" ", text)
    return any(pattern.search(text) for pattern in (_UNDOES, TAKE_OVER, TERMS, PASSWORD_CHANGE))


def asks_to_apply(text: str, *, repeat_is_meant: bool) -> bool:
    if is_risky(text) or (_AGAIN.search(text) and not repeat_is_meant):
        return False
    return bool(_APPLIES.search(text))


def asks_for_another(text: str) -> bool:
    return bool(_AGAIN.search(text) or _GO_ON_WITH.search(text))


def takes_back(text: str) -> bool:
    return bool(_CANCELS.search(text := _IRREVERSIBLE.sub(" ", text)) or _REPLACES.search(text))


def undoes(text: str) -> bool:
    """The gravest of the risky questions, which not even a person's own steps may accept."""
    return bool(_CANCELS.search(_IRREVERSIBLE.sub(" ", text)) or TAKE_OVER.search(text))


def asks_which_car(text: str) -> bool:
    """ "Is this the car?" commits to nothing."""
    return bool(_WHICH_CAR.search(text)) and not is_risky(text) and not _APPLIES.search(text)


def only_asks_to_go_on(text: str) -> bool:
    return bool(_GO_ON.fullmatch(text.strip()))

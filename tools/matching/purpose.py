"""What a control is for, and the words by which portals say so, in Korean, English and Japanese."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from baselines.actions import Action
from domain.diagnosis import Step
from domain.messages import words


class Purpose(Enum):
    USERNAME = auto()
    PASSWORD = auto()
    PLATE = auto()
    MEMO = auto()
    QUANTITY = auto()
    DATE = auto()
    SIGN_IN = auto()
    SEARCH = auto()
    APPLY = auto()  # Any press between the choice of the coupon and the write.
    DISMISS = auto()
    OTHER = auto()


_BY_VALUE = {
    "username": Purpose.USERNAME,
    "password": Purpose.PASSWORD,
    "plate": Purpose.PLATE,
    "plate_last4": Purpose.PLATE,
    "ticket_id": Purpose.MEMO,
    "quantity": Purpose.QUANTITY,
    "entry_date": Purpose.DATE,
}

YES = words(
    r"^\W*(예|네|확인|계속|진행|좋아요|맞아요|맞습니다|맞음|correct|ok(ay)?|yes|confirm|continue|proceed|go ahead|sure|はい|確認)(?![a-z])"
)
CLOSE = words(
    r"닫기|닫음|나중에|다음에|건너 뛰|넘어가|그대로 (사용|쓰|두)|그만 보|유지|연기|돌아가|뒤로|괜찮|됐어요|안 볼|웹(으로|에서)|^\W*이전|^\W*[x×✕✖╳✗]\W*$|閉じる|後で"
    r"|\b(close|dismiss|later|skip|not now|remind me|no thanks|keep|back|postpone|hide|previous|maybe)\b|일 (후|뒤)에?|개월 (후|뒤)"
)
BACK = words(r"뒤로|돌아가|^\W*이전|\b(back|previous)\b")
NEXT = words(
    r"^\W*(다음( 단계)?(으?로)?|계속(하기)?|(내용|최종) 확인|확인 화면(으로)?|미리 보기|next( step)?|continue|p?review)\W*$"
)
NOT_AGAIN = words(r"보지 않|열지 않|안 보|(don't|do not|never) show")
NO = words(
    r"^\W*(취소|아니[오요]|그만(두기|하기)?|안 할래요|no|cancel|never mind|いいえ|キャンセル)\W*$|^\W*(no|아니[오요]),|동의 (하지 않|안 )|^\W*안\s\w+\W*$|않(음|기|을게요|겠습니다)\W*$|^다시 (선택|입력|고르)|decline|disagree|^(don't|do not)\b"
)
UNDERSTOOD = words(
    r"^\W*(확인(했습니다|했어요|함| 완료)?|알겠\w*|시작\w*|다음|계속\w*|ok(ay)?|got it|understood|continue|next|confirm|done)\W*$"
)
HARMFUL = words(
    r"삭제|취소|해제|회수|철회|초기화|탈퇴|로그아웃|출차(?! (시|일|예정))|정산|결제|구매|충전|환불|전체|일괄|모두|변경|동의|가입|신고|차단|강제|개방|해지|폐기|지우|빼기|제거|지움|다시 입력|비우|교체|대체|바꾸|덮어|양도|없애|끝내|내보내|잠금|재설정"
    r"|(비밀번호|아이디) 찾기|削除|取消|ログアウト"
    r"|\b(delete|del|remove|trash|cancel|reset|clear|wipe|purge|log out|sign out|sign up|exit|check out|pay|purchase|buy"
    r"|refund|revoke|void|undo|all|bulk|agree|accept|forgot|force|release|withdraw|deactivate|settle|block|replace|swap|overwrite|transfer|erase|empty|discard)\b"
)

SAYS: dict[Purpose, re.Pattern[str]] = {
    Purpose.USERNAME: words(
        r"아이디|사용자|계정|이메일|ユーザー|\b(user( name| id)?|id|uid|login( id)?|account|e-?mail|member|acct)\b"
    ),
    Purpose.PASSWORD: words(r"비밀 번호|패스워드|암호|パスワード|\b(pass\w*|pwd?)\b"),
    Purpose.PLATE: words(
        r"차량|차 번|번호판|[4네] 자리|車両|ナンバー|\b(plate|licen[sc]e|car|vehicle|veh|carno|carnum|last (4|four)|digits)\b"
    ),
    Purpose.MEMO: words(
        r"메모|비고|사유|적요|备注|メモ|\b(memo|notes?|remarks?|comments?|reason|reference|bigo|rmk)\b"
    ),
    Purpose.QUANTITY: words(r"수량|매수|개수|장수|枚数|\b(qty|quantity|count|cnt|amount|units|how many)\b"),
    Purpose.DATE: words(r"입차 ?(일|날)|일자|날짜|조회일|기간|\b(date|day|dt|ymd|datepicker)\b"),
    Purpose.SIGN_IN: words(r"로그인|접속|입장|들어가|시작|ログイン|\b(log (in|on)|sign (in|on)|enter)\b"),
    Purpose.SEARCH: words(
        r"검색|조회|찾기|찾아|検索|🔍|🔎|^go$|\b(search|find|look up|query|filter|srch|inquiry|magnif\w*)\b"
    ),
    Purpose.APPLY: words(
        r"적용|등록|할인|저장|지급|발급|발행|부여|사용|담기|추가|제출|확정|넣기|쓰기|주기|보내|드리|지원|선물|감면|실행|완료|適用|登録"
        r"|\b(apply|regist\w*|save|add|grant|issue|submit|discount|use|redeem|give|send|validate)\b"
    ),
    Purpose.DISMISS: CLOSE,
}
# Words that fit, though other controls have them too.
HINTS_AT: dict[Purpose, re.Pattern[str]] = {
    Purpose.PLATE: words(r"검색|조회|번호|\b(search|q|query|keyword|kw|number)\b"),
    Purpose.SIGN_IN: words(rf"{YES.pattern}|\b(submit|next|start)\b"),
    Purpose.SEARCH: words(rf"{YES.pattern}|입력|\b(submit|enter|show)\b"),
    Purpose.APPLY: words(
        rf"{YES.pattern}|선택|다음|(내용|최종) 확인|미리 보기|검토|\b(select|choose|next|run|p?review)\b"
    ),
    Purpose.DISMISS: words(f"{UNDERSTOOD.pattern}|{NOT_AGAIN.pattern}"),
}
PLATE_ALONE = words(
    r"(자동)?차량? 번호(판)?.{0,10}|차 번|번호판|(licen[sc]e )?plate.{0,10}|(car|vehicle) (no|number).{0,3}"
)
ONE_MORE = words(r"^[+＋]$|^(수량 )?(증가|늘리기|더하기)$|^(plus|increase|increment)\b")
NEXT_PAGE = words(
    r"더\s?보기|다음\s?(쪽|장|페이지)|^\W*(다음|next)( (차량|page))?\W*$|^[›>▶»→]$|\b(show|load) more\b"
)
OPENS_ROW = words(
    r"선택|고르|상세|보기|편집|수정|할인|적용|등록|열기|조회|選択|\b(select|choose|pick|open|view|details?|discount|apply|edit|change|show)\b"
)
HISTORY = words(
    r"내역|이력|기록|현황|대장|장부|(적용|등록|지급|발급|사용|부여)(된|한) |받은|보낸|履歴"
    r"|\b(history|hist|ledger|applied|granted|issued|records?|log|registered|activity|given|used)\b"
)
COUPONS = words(
    r"할인|쿠폰|주차권|혜택|감면|割引|\b(coupons?|discounts?|vouchers?|pass(es)?|validations?|benefits?|dc)\b"
)
# Names that mean the same, where a step has two buttons of one purpose.
SYNONYMS = (
    words(r"담기|추가|넣기|장바구니|\b(add|basket|cart)\b"),
    words(r"등록|확정|저장|제출|완료|지급|발급|적용|\b(submit|save|register|finish|apply|issue|done)\b"),
    words(r"다음|계속|\b(next|continue)\b"),
    words(r"선택|고르|\b(select|choose|pick)\b"),
    words(r"목록|돌아가|뒤로|\b(back|list)\b"),
    HISTORY,
    YES,
)
COUPON_GROUP = words(r"^(시간|정액|기간|무료|유료|기타|종일|일일)[\s·/]?\w{0,3}\W*$")
TOPIC: dict[Step, re.Pattern[str]] = {
    "login": words(rf"{SAYS[Purpose.SIGN_IN].pattern}|아이디"),
    "search": words(
        rf"차량|입차|주차권|{SAYS[Purpose.SEARCH].pattern}|할인 (등록|적용|관리)|주차 (요금 )?(할인|감면|지원)|\b(cars?|vehicles?|visits?|discounts?)\b"
    ),
    "discount": words(rf"{COUPONS.pattern}|{COUPON_GROUP.pattern}|^\W*(편집|수정|edit|modify)\W*$"),
    "check": HISTORY,
}
_SMALL_TALK = words(
    rf"{COUPONS.pattern}|{YES.pattern}|하기|기$|이용권|할게요|합니다|하고|바로|지금|차량|주차|목록에|계속|편집|\d+ [매장개]"
    r"|\b(the|this|a|to|and|now|car|vehicle|parking|list|changes|continue|editing|record)\b"
)


def says_only(name: str, pattern: re.Pattern[str]) -> bool:
    """Does a button say this and little else? "Apply" does. "Apply, and drop the others" does not."""
    rest = _SMALL_TALK.sub("", pattern.sub("", name))
    return bool(pattern.search(name)) and len(re.findall(r"[가-힣]|[^\W\d가-힣]{1,3}", rest)) <= 3


def purposes_of(step: Step, actions: Sequence[Action]) -> list[Purpose]:
    """Read from each action's value, and from its place among the others."""
    purposes: list[Purpose] = []
    typed = chosen = committed = False
    for action in actions:
        if action.verb in ("fill", "keypad"):
            purpose = next((_BY_VALUE[name] for name in _BY_VALUE if name in action.values), Purpose.OTHER)
            typed |= purpose in (Purpose.PASSWORD, Purpose.PLATE)
        elif action.verb not in ("click", "press"):
            purpose = Purpose.OTHER
        elif action.optional or committed:
            purpose = Purpose.DISMISS
        elif chosen:
            purpose = Purpose.APPLY
        elif typed and step in ("login", "search"):
            purpose, typed = Purpose.SIGN_IN if step == "login" else Purpose.SEARCH, False
        else:
            purpose = Purpose.OTHER
        chosen |= chooses_coupon(action)
        typed &= not chooses_car(action)
        committed |= action.commits
        purposes.append(purpose)
    return purposes


def chooses_coupon(action: Action) -> bool:
    return action.showing is not None and "coupon" in action.values


def chooses_car(action: Action) -> bool:
    return action.showing is not None and bool({"plate", "plate_last4"} & action.values)

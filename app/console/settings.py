from zoneinfo import ZoneInfo

from app.settings import Section


class ConsoleSettings(Section):
    console_zone: ZoneInfo = ZoneInfo("Asia/Seoul")  # Of the times on pages and in exports, and of "today".

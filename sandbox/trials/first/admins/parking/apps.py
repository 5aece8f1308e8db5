from django.apps import AppConfig
from django.conf import settings


def on(change: str) -> bool:
    return change in settings.PORTAL_CHANGES


def say(original: str, reworded: str, english: str) -> str:
    return english if on("labels_english") else reworded if on("labels_reworded") else original


class ParkingConfig(AppConfig):  # type: ignore[misc]
    name = "sandbox.trials.first.admins.parking"
    verbose_name = say("주차 관리", "주차장 운영", "Parking")
    default_auto_field = "django.db.models.AutoField"

"""Copies of the lot's rows. Saves and deletes go to the lot, and come back with the next copy."""

from __future__ import annotations

from django.conf import settings
from django.db import models

from sandbox.trials.first.admins.parking.apps import on, say

_COUPON = say("할인권", "주차권 종류", "coupon")
_MEMO = say("메모", "사유", "note")


class Car(models.Model):  # type: ignore[misc]
    plate = models.CharField(say("차량 번호", "번호판", "plate"), max_length=20)
    entered_at = models.DateTimeField(say("입차 시각", "들어온 때", "entered at"))
    left = models.BooleanField(say("출차 여부", "나감", "has left"))

    class Meta:
        ordering = ("id",)
        verbose_name = say("입차 차량", "방문 차량", "parked car")
        verbose_name_plural = say("입차 차량", "방문 차량", "parked cars")

    def __str__(self) -> str:
        return str(self.plate)


class Coupon(models.Model):  # type: ignore[misc]
    code = models.CharField(primary_key=True, max_length=10)
    label = models.CharField(max_length=40)
    position = models.IntegerField()

    class Meta:
        ordering = ("position",)

    def __str__(self) -> str:
        return str(self.label)


class Discount(models.Model):  # type: ignore[misc]
    car = models.ForeignKey(Car, models.CASCADE)
    label = models.CharField(_COUPON, max_length=40)
    account = models.CharField(say("등록 계정", "처리자", "account"), max_length=40)
    memo = models.CharField(_MEMO, max_length=200)
    at = models.DateTimeField(say("등록 시각", "처리 일시", "added at"))

    class Meta:
        verbose_name = say("할인 내역", "지급 이력", "discount")
        verbose_name_plural = say("할인 내역", "지급 이력", "discounts")

    def __str__(self) -> str:
        return f"#{self.pk}"

    def delete(self) -> None:
        settings.PORTAL_DESK.delete_discount(self.pk)


class Grant(models.Model):  # type: ignore[misc]
    """A request for a discount."""

    car = models.ForeignKey(Car, models.CASCADE)
    coupon = models.ForeignKey(Coupon, models.CASCADE, verbose_name=_COUPON)
    memo = models.CharField(_MEMO, max_length=200, blank=not on("memo_required"))

    class Meta:
        verbose_name = say("할인 등록", "주차권 지급", "new discount")
        verbose_name_plural = say("할인 등록", "주차권 지급", "new discounts")

    def __str__(self) -> str:
        return str(self.coupon_id or "")

    def save(self) -> None:
        settings.PORTAL_DESK.apply(self.car_id, self.coupon_id, self.memo)

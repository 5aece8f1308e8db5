"""The admin's configuration. No template is overridden."""

from __future__ import annotations

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import Group, User

from sandbox.trials.first.admins.parking.apps import on
from sandbox.trials.first.admins.parking.models import Car, Discount, Grant

_Inline: Any = admin.StackedInline if on("stacked_inlines") else admin.TabularInline


class _FormSet(forms.BaseInlineFormSet):  # type: ignore[misc]
    @classmethod
    def get_default_prefix(cls) -> str:
        prefix = str(super().get_default_prefix())
        return prefix.replace("_set", "s") if on("field_renamed") else prefix


class GrantForm(forms.ModelForm):  # type: ignore[misc]
    def clean(self) -> None:
        values = super().clean()
        if "coupon" in values:
            refusal = settings.PORTAL_DESK.vet(values["car"].pk, values["coupon"].pk, values.get("memo", ""))
            if refusal:
                raise forms.ValidationError(refusal)


class GrantInline(_Inline):  # type: ignore[misc]
    model = Grant
    form = GrantForm
    formset = _FormSet
    extra = 1
    radio_fields = {"coupon": admin.VERTICAL} if on("radio_coupons") else {}
    classes = ("collapse", "grp-collapse", "grp-closed") if on("collapsed_section") else ()
    inline_classes = ("grp-collapse grp-open",)


class DiscountInline(_Inline):  # type: ignore[misc]
    model = Discount
    formset = _FormSet
    extra = 0
    fields = ("at", "account", "memo", "label") if on("columns_moved") else ("label", "account", "memo", "at")
    readonly_fields = fields
    inline_classes = ("grp-collapse grp-open",)

    def has_add_permission(self, request: Any, car: Car | None) -> bool:
        return False


class CarAdmin(admin.ModelAdmin):  # type: ignore[misc]
    list_display = ("id", "entered_at", "plate") if on("columns_moved") else ("plate", "entered_at")
    list_filter = ("entered_at",) if on("filters_added") else ()
    date_hierarchy = "entered_at" if on("filters_added") else None
    search_fields = ("plate",)
    fields = readonly_fields = ("plate", "entered_at")
    inlines = (GrantInline, DiscountInline)
    save_on_top = on("save_on_top")

    def has_add_permission(self, request: Any) -> bool:
        return False

    def get_search_results(self, request: Any, cars: Any, term: str) -> Any:
        return super().get_search_results(request, cars.filter(left=False), term)

    def delete_model(self, request: Any, car: Car) -> None:
        settings.PORTAL_DESK.delete_car(car.pk)

    def delete_queryset(self, request: Any, cars: Any) -> None:
        for car in cars:
            self.delete_model(request, car)


admin.site.register(Car, CarAdmin)
admin.site.unregister([Group, User])

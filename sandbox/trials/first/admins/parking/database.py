"""Django's in-memory database: its schema, its one user, and its copy of the lot."""

from __future__ import annotations

from django.apps import apps
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import connection, transaction

from sandbox.trials.first.admins.desk import Tables
from sandbox.trials.first.admins.parking.models import Car, Coupon, Discount


def create(username: str, password: str) -> None:
    # Much quicker than running the migrations.
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            editor.create_model(model)
    # Sessions are tied to the hash, so a fixed salt lets them outlive a restart.
    hashed = make_password(password, salt="practiceportalfixedsalt0")
    User.objects.create(username=username, password=hashed, is_staff=True, is_superuser=True)


def copy(tables: Tables) -> None:
    with transaction.atomic():
        for model, rows in ((Car, tables.cars), (Coupon, tables.coupons), (Discount, tables.discounts)):
            model.objects.all().delete()
            model.objects.bulk_create(model(**row) for row in rows)

from django.conf import settings
from django.contrib import admin
from django.contrib.staticfiles.views import serve
from django.urls import include, path

_ROOT = settings.PORTAL_ROOT.lstrip("/")

urlpatterns = [path(_ROOT, admin.site.urls), path("static/<path:path>", serve, {"insecure": True})]
if "grappelli" in settings.INSTALLED_APPS:
    urlpatterns.insert(0, path(f"{_ROOT}grappelli/", include("grappelli.urls")))

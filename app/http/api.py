"""The web application: the API, and the console beside it."""

import importlib
import importlib.util

from fastapi import FastAPI

from app.service.service import Service


def create_api(service: Service) -> FastAPI:
    api = FastAPI(title="parkmend")
    if importlib.util.find_spec("app.console"):
        importlib.import_module("app.console").mount(api, service)
    return api

"""Where Chromium is, and how it is started."""

import os
import shutil
from pathlib import Path

from domain.errors import BadInput

# The headless shell starts a session in half the time and a third of the memory.
_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
_DOWNLOADED_SHELLS = ("chromium_headless_shell-*/*/*headless?shell",)
_DOWNLOADED_BROWSERS = ("chromium-*/*/chrome", "chromium-*/*/*.app/Contents/MacOS/*")

# This list replaces Playwright's own, so it repeats those of its entries that matter here. A new renderer
# frame for each page, and a cache of old pages, cost a quarter of a ticket's processor time.
_FEATURES_OFF = (
    "RenderDocument,BackForwardCache,PaintHolding,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,Translate,"
    "AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,"
    "ThirdPartyStoragePartitioning,MediaRouter,OptimizationHints"
)
ARGUMENTS = (
    f"--disable-features={_FEATURES_OFF}",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    # Chromium gets no network of its own. The gate is the only way out, even if this process dies.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
HOW_TO_INSTALL = (
    "run `python -m playwright install chromium`, install your system's chromium package, "
    "or set PARKMEND_BROWSER to its path"
)


def find_chromium(setting: Path | None, *, with_window: bool = False) -> Path:
    if setting:
        if found := shutil.which(setting):
            return Path(found)
        raise BadInput(f"PARKMEND_BROWSER: {setting} is not a program")
    names = _BROWSERS if with_window else _SHELLS + _BROWSERS
    for name in names:
        if found := shutil.which(name):
            return Path(found)
    for pattern in _DOWNLOADED_BROWSERS if with_window else _DOWNLOADED_SHELLS + _DOWNLOADED_BROWSERS:
        if downloads := sorted(path for folder in _download_folders() for path in folder.glob(pattern)):
            return downloads[-1]
    raise BadInput(f"no Chromium found; {HOW_TO_INSTALL}")


def _download_folders() -> list[Path]:
    if chosen := os.environ.get("PLAYWRIGHT_BROWSERS_PATH"):
        return [Path(chosen)]
    return [Path.home() / cache / "ms-playwright" for cache in (".cache", "Library/Caches")]

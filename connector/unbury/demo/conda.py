"""Installs programs from conda-forge into unbury's cache. It needs no conda and no Docker."""

import asyncio
import fcntl
import logging
import os
import re
import shutil
from pathlib import Path

import platformdirs

from unbury.errors import UnburyError, needs_extra

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    # Root runs servers as nobody, who cannot read root's home.
    find = platformdirs.site_cache_path if os.geteuid() == 0 else platformdirs.user_cache_path
    return find("unbury")


def install(*specs: str) -> Path:
    """Installs packages such as "nginx", unless they are cached, and returns their folder."""
    cache = cache_folder() / "conda"
    prefix = cache / re.sub(r"[^\w.]+", "-", " ".join(specs))
    complete = prefix / ".complete"
    if complete.exists():
        return prefix
    with needs_extra("demo"):
        import rattler

    async def download() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=cache / "channels"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)

    log.warning("Installing %s from conda-forge into %s, once.", specs[0], cache)
    umask = os.umask(0o022)
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with (cache / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():  # another process may have done it meanwhile
                shutil.rmtree(prefix, ignore_errors=True)
                asyncio.run(download())
                complete.touch()
    except Exception as error:  # rattler's errors share no narrower base
        cause = " ".join(str(error).split())
        raise UnburyError(f"Could not install {specs[0]} from conda-forge: {cause}") from error
    finally:
        os.umask(umask)
    return prefix

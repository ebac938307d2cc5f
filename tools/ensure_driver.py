"""Make sure that this environment has an OpenCL device, and install a CPU driver if it has none."""

from __future__ import annotations

import os
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
# Each package manager's commands, without any prompt.
POCL = {
    "apt-get": ["apt-get update", "apt-get install -y pocl-opencl-icd"],
    "dnf": ["dnf install -y pocl"],
    "zypper": ["zypper --non-interactive install pocl"],
    "pacman": ["pacman -S --noconfirm pocl"],
    "apk": ["apk add pocl"],
}


def has_device() -> bool:
    """In a new process, which sees what was just installed, and may crash in a broken driver."""
    code = "import claret; claret.device().queue.finish()"
    variables = {name: value for name, value in os.environ.items() if name != "CLARET_DEVICE"}
    return subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True).returncode == 0


def succeeds(*command: str) -> bool:
    return subprocess.run(command, stdin=subprocess.DEVNULL).returncode == 0


def install_intel() -> bool:
    if platform.machine().lower() not in ("x86_64", "amd64") or sys.platform == "darwin":
        return False
    print(
        "There is no OpenCL device, so installing Intel's CPU runtime (0.8 GB) into this environment.",
        flush=True,
    )
    return succeeds(sys.executable, "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}[cpu]")


def as_root() -> list[str] | None:
    """The prefix that runs a command as root without asking for a password, if there is one."""
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        return []
    can_sudo = (
        shutil.which("sudo") and not subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode
    )
    return ["sudo", "-n"] if can_sudo else None


def main() -> str | None:
    if has_device():
        return None
    if narrowing := [name for name in ("CLARET_LIBRARY", "OCL_ICD_VENDORS") if os.environ.get(name)]:
        return f"There is no OpenCL device where {narrowing[0]} points, and it hides all others. Unset it."
    if install_intel() and has_device():
        return None
    commands = next((commands for manager, commands in POCL.items() if shutil.which(manager)), None)
    if commands is None:
        return "There is no OpenCL device. Install a driver with:\n    conda install -c conda-forge pocl"
    if (prefix := as_root()) is None:
        return f"There is no OpenCL device. Install PoCL, a CPU driver, with:\n    sudo {commands[-1]}"
    print("There is no OpenCL device, so installing the distribution's PoCL.", flush=True)
    if all(succeeds(*prefix, *shlex.split(command)) for command in commands) and has_device():
        return None
    return f"There is still no OpenCL device. `{Path(sys.executable).with_name('claret')} doctor` says why."


if __name__ == "__main__":
    sys.exit(main())

"""A one-node Slurm that listens on loopback only. Needs root, and Debian's slurm-wlm and munge.

`python tests/slurm.py` keeps one up until Ctrl-C.
"""

import contextlib
import os
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _configuration(home):
    host = socket.gethostname().partition(".")[0]
    options = {
        "ClusterName": "samepoint",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmctldPort": _free_port(),
        "SlurmdPort": _free_port(),
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "SlurmUser": "root",
        "AuthInfo": f"socket={home}/munge.socket",
        "StateSaveLocation": home / "state",
        "SlurmdSpoolDir": home / "spool",
        "SlurmctldPidFile": home / "controller.pid",
        "SlurmdPidFile": home / "node.pid",
        "ProctrackType": "proctrack/linuxproc",
        "TaskPlugin": "task/none",
        "MpiDefault": "none",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SlurmdParameters": "config_overrides",
        "ReturnToService": 2,
        "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000",
        "PartitionName": "main Nodes=ALL Default=YES State=UP",
    }
    return "".join(f"{key}={value}\n" for key, value in options.items())


@contextlib.contextmanager
def one_node():
    """Yields the environment variables that lead to it."""
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as daemons:
        home = Path(folder)
        home.chmod(0o755)
        (home / "munge.key").write_bytes(os.urandom(128))
        (home / "munge.key").chmod(0o600)
        (home / "slurm.conf").write_text(_configuration(home))
        # The executor plugin hides SLURM_CONF from srun, which then looks only in /etc.
        (home / "srun").write_text(f'#!/bin/sh\nSLURM_CONF={home}/slurm.conf exec {shutil.which("srun")} "$@"\n')
        (home / "srun").chmod(0o755)
        variables = {"SLURM_CONF": str(home / "slurm.conf"), "PATH": f"{home}:{os.environ['PATH']}"}
        env = os.environ | variables
        munge = [f"--{name}-file={home}/munge.{name}" for name in ("key", "pid", "seed")]
        for command in (
            ["munged", "--foreground", f"--socket={home}/munge.socket", *munge],
            ["slurmctld", "-D"],
            ["slurmd", "-D"],
        ):
            daemon = daemons.enter_context(subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL))
            daemons.callback(daemon.terminate)
            time.sleep(1)
        for _ in range(30):
            if "idle" in subprocess.run(["sinfo", "--noheader"], env=env, capture_output=True, text=True).stdout:
                break
            time.sleep(1)
        else:
            raise RuntimeError("the Slurm node did not come up")
        daemons.callback(subprocess.run, ["scancel", "--user=root"], env=env)
        yield variables


if __name__ == "__main__":
    with one_node() as variables, contextlib.suppress(KeyboardInterrupt):
        print("export", *(f"{name}={shlex.quote(value)}" for name, value in variables.items()), flush=True)
        signal.pause()

"""Dask across a network: each host is a network namespace made here, joined to the scheduler's by a bridge."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest

from tests.support import ROOT, selector

pytestmark = pytest.mark.full
# The namespaces have no route to this machine's network, so the addresses cannot clash with it.
HOSTS = {"head": "10.0.0.1", "one": "10.0.0.2", "two": "10.0.0.3"}
SCHEDULER = f"tcp://{HOSTS['head']}:8786"


def ip(*words):
    subprocess.run(["ip", *words], check=True, capture_output=True)


@pytest.fixture
def start(tmp_path, fast_device):
    """Starts Python on one of the hosts."""
    names = {host: f"claret-{os.getpid()}-{host}" for host in HOSTS}
    variables = os.environ | {
        "CLARET_DEVICE": selector(fast_device),
        "DASK_TEMPORARY_DIRECTORY": str(tmp_path),
    }
    with ExitStack() as stack:
        for name in names.values():
            if (
                not shutil.which("ip")
                or subprocess.run(["ip", "netns", "add", name], capture_output=True).returncode
            ):
                pytest.skip("making network namespaces takes iproute2 and root")
            stack.callback(ip, "netns", "delete", name)
        head = ("-n", names["head"])
        ip(*head, "link", "add", "lan", "type", "bridge")
        for host in ("one", "two"):
            ip(*head, "link", "add", host, "type", "veth", "peer", "name", "lan", "netns", names[host])
            ip(*head, "link", "set", host, "master", "lan", "up")
        for host, address in HOSTS.items():
            ip("-n", names[host], "address", "add", f"{address}/24", "dev", "lan")
            for link in ("lan", "lo"):
                ip("-n", names[host], "link", "set", link, "up")

        def start(host, *arguments, **options):
            command = ["ip", "netns", "exec", names[host], sys.executable, *arguments]
            process = stack.enter_context(subprocess.Popen(command, cwd=ROOT, env=variables, **options))
            stack.callback(process.kill)
            return process

        yield start


def test_the_result_is_right_though_a_host_is_lost_midway(start, tmp_path):
    start("head", "-m", "distributed.cli.dask_scheduler", "--host", HOSTS["head"], "--no-dashboard")
    options = ["--nthreads", "1", "--no-nanny", "--no-dashboard"]
    workers = [
        start(host, "-m", "distributed.cli.dask_worker", SCHEDULER, "--host", HOSTS[host], *options)
        for host in ("one", "two")
    ]
    code = "import sys; from tests.parallel.tasks import use_cluster; use_cluster(*sys.argv[1:])"
    client = start("head", "-c", code, SCHEDULER, tmp_path / "died", stdout=subprocess.PIPE)
    report = json.loads(client.communicate(timeout=300)[0])
    assert report["hosts before"] == [HOSTS["one"], HOSTS["two"]]
    assert report["bytes between workers"] > 0
    assert len(report["hosts after"]) == 1
    assert sorted(str(worker.poll()) for worker in workers) == ["9", "None"]
    grid = 2 * np.arange(1024).reshape(32, 32) + 1
    assert report["sums before"] == report["sums after"] == (grid + grid.T).sum(axis=0).tolist()

"""One run that keeps every thread of the `kubernetes` backend busy. `scripts/test --sanitize thread` plays it too."""

import json
from concurrent.futures import ThreadPoolExecutor

from driver import job, plain_node
from live_server import Client, serve_fixture, wait_for  # noqa: F401
from private_kube import needs_kubernetes
from simulated_kube import control_plane_fixture, kube_fixture  # noqa: F401
from simulated_kube import cap_w, count, running, states

pytestmark = needs_kubernetes

V1 = "client.authentication.k8s.io/v1"
# Its token expires within two seconds, so whichever thread sends next renews it.
SIGN_IN = """#!/bin/sh
echo >>calls
printf '%s' '{}' | sed "s/EXPIRY/$(date -u -d '+2 seconds' +%FT%TZ)/"
"""


def test_requests_watches_renewals_and_clients_work_side_by_side_through_an_outage(kube, host, serve):
    status = {"token": kube.token, "expirationTimestamp": "EXPIRY"}
    answer = json.dumps({"apiVersion": V1, "kind": "ExecCredential", "status": status})
    host.write("bin/sign-in", SIGN_IN.format(answer)).chmod(0o755)
    kubeconfig = kube.kubeconfig(host.folder / "kubeconfig", {"exec": {"apiVersion": V1, "command": "bin/sign-in"}})
    backend = {"plugin": "kubernetes", "kubeconfig": kubeconfig, "status_interval": "1s", "lease_interval": "1s"}
    jobs = [job(f"j{i}", submit=0 if i < 24 else 150) for i in range(48)]
    scenario = host.scenario(jobs, [plain_node("n", replicas=4)], backend=backend | {"clean_up": "always"})
    server = serve(scenario, listen=kube.extender, env={"TMPDIR": str(host.folder)})

    def read_metrics_until_the_second_wave():
        client = Client(server.port)
        wait_for(lambda: "j47" in running(client) or not client.metrics(), seconds=180)

    with ThreadPoolExecutor() as pool:
        reader = pool.submit(read_metrics_until_the_second_wave)
        wait_for(lambda: len(running(server)) == 24)
        kube.crash()
        server.advance(150)
        wait_for(lambda: count(server, "retries") >= 1)
        kube.script("restart")
        wait_for(lambda: len(running(server)) == 24)
        reader.result()

    kube.patch("nodetwin", "n-0", {"spec": {"cpu": {"packagePowerCapWatts": 390}}})
    wait_for(lambda: cap_w(server, "n-0") == 390)
    server.advance(200)
    assert list(states(server.stop()).values()) == ["completed"] * 48
    assert not kube.objects("pods") and not kube.objects("nodes")
    assert len((host.folder / "calls").read_text()) > 1

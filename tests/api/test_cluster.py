"""Against a real Dask scheduler with two worker processes, and a real S3 server (SeaweedFS), all on loopback."""

import gzip
import json
import shutil
import socket
import sys
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import msgspec
import psutil
import pytest
from loopback import free_ports, running, when_ready
from project import BAD, GOOD, command, publishing

import skillcov
from skillcov.api import cluster, workers
from skillcov.traces import storage
from skillcov.traces.urls import shown

HOST = "127.0.0.1"
RECORDINGS = Path(__file__).parent.parent / "recordings"


def keys(port):
    return {
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy-secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": f"http://{HOST}:{port}",
        "AWS_EC2_METADATA_DISABLED": "true",
    }


@pytest.fixture(scope="module")
def s3_port(tmp_path_factory):
    pytest.importorskip("s3fs")
    weed = shutil.which("weed") or pytest.skip("SeaweedFS's `weed` is not on PATH")
    folder = tmp_path_factory.mktemp("weed")
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = free_ports(len(names))
    user = {"name": "test", "credentials": [{"accessKey": "dummy", "secretKey": "dummy-secret"}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    options = [
        *(f"-{name}={port}" for name, port in zip(names, ports, strict=True)),
        *(f"-ip={HOST}", f"-ip.bind={HOST}", "-master.telemetry=false", "-dir=.", "-s3", "-s3.config=s3.json"),
        *("-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"),
        *("-master.volumeSizeLimitMB=64", "-volume.max=100", "-filer.saveToFilerLimit=10000000"),
    ]
    with running([weed, "server", *options], folder):
        when_ready(lambda: socket.create_connection((HOST, ports[0])).close())
        yield ports[0]


@pytest.fixture
def s3(s3_port, monkeypatch):
    """A file system with an empty folder, `traces/runs`."""
    import s3fs

    for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "AWS_ENDPOINT_URL_S3", "FSSPEC_S3_ENDPOINT_URL"):
        monkeypatch.delenv(name, raising=False)
    for name, value in keys(s3_port).items():
        monkeypatch.setenv(name, value)
    system = s3fs.S3FileSystem(skip_instance_cache=True, use_listings_cache=False)
    when_ready(lambda: system.makedirs("traces", exist_ok=True) or system.pipe("traces/ready", b"."))
    system.rm(system.find("traces"))
    yield system
    s3fs.S3FileSystem.clear_instance_cache()


@pytest.fixture
def dask(tmp_path_factory):
    """Starts a cluster in a folder of its own, and gives its address and its worker processes."""
    distributed = pytest.importorskip("distributed")
    folder, (port,) = tmp_path_factory.mktemp("dask"), free_ports(1)
    address = f"tcp://{HOST}:{port}"
    local = ["--host", HOST, "--no-dashboard", "--dashboard-address", f"{HOST}:0"]
    with ExitStack() as stack:

        def start(count=2, **environment):
            program = [sys.executable, "-m", "dask"]
            stack.enter_context(running([*program, "scheduler", "--port", port, *local], folder))
            worker = [*program, "worker", address, "--nthreads", 1, "--no-nanny", *local]
            processes = [stack.enter_context(running(worker, folder, **environment)) for _ in range(count)]
            with distributed.Client(address, timeout=60, set_as_default=False) as client:
                if count:
                    client.wait_for_workers(count, timeout=60)
            return address, processes

        yield start


@pytest.fixture
def runs(project, monkeypatch):
    for number in range(40):
        project.add(publishing(*(GOOD, BAD)[number % 2]).finish())
    monkeypatch.setattr(workers, "_BATCH_SOURCES", 2)
    return project


def as_local(report):
    return msgspec.json.encode(report.results).replace(b"s3://traces/", b"")


def killing(process):
    def progress(done, total):
        if process.poll() is None:
            assert done < total
            process.kill()
            process.wait()

    return progress


def test_a_cluster_that_loses_a_worker_gives_the_local_results(runs, dask):
    address, processes = dask()
    local = skillcov.check("runs", cache=False, workers=1).results
    assert skillcov.check("runs", scheduler=address, progress=killing(processes[0])).results == local
    assert processes[0].returncode
    runs.add(publishing(*BAD).finish(), "7")
    assert command("check", "runs", "--scheduler", address, "--json", "again.json").exit_code == 0
    assert skillcov.read_results("again.json").results == skillcov.check("runs", cache=False).results != local


def test_a_cluster_reads_object_storage_through_the_loss_of_a_worker(runs, s3, s3_port, dask):
    address, processes = dask(**keys(s3_port))
    s3.put("runs", "traces/runs", recursive=True)
    report = skillcov.check("s3://traces/runs", scheduler=address, progress=killing(processes[1]))
    assert as_local(report) == as_local(skillcov.check("runs", cache=False))


def test_an_interrupted_check_leaves_no_process_on_the_cluster(runs, dask):
    def interrupt(done, total):
        assert any(psutil.Process(process.pid).children() for process in processes)
        raise KeyboardInterrupt

    address, processes = dask()
    with pytest.raises(KeyboardInterrupt):
        runs.check(scheduler=address, progress=interrupt)
    assert [psutil.Process(process.pid).children() for process in processes] == [[], []]


def test_a_lost_scheduler_is_an_error(runs, dask):
    address, _ = dask()
    (scheduler,) = (child for child in psutil.Process().children() if "scheduler" in child.cmdline())
    quickly = sys.modules["dask"].config.set({"distributed.comm.timeouts.connect": "1s"})
    with quickly, pytest.raises(skillcov.UsageError, match="Finished work is in the cache"):
        runs.check(scheduler=address, progress=lambda *_: scheduler.kill())


def test_a_cluster_without_workers_or_scheduler_is_an_error(runs, dask, monkeypatch):
    monkeypatch.setattr(cluster, "WAIT_SECONDS", 0)
    with pytest.raises(skillcov.UsageError, match="no worker"):
        runs.check(scheduler=dask(0)[0])
    with sys.modules["dask"].config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        result = command("check", "runs", "--scheduler", f"tcp://{HOST}:{free_ports(1)[0]}")
    assert (result.exit_code, "Check the address" in result.output) == (2, True)


def test_every_format_reads_from_object_storage_as_from_disk(project, s3):
    shutil.copytree(RECORDINGS, "runs", dirs_exist_ok=True, ignore=shutil.ignore_patterns("none.*", "tolerated.*"))
    Path("runs/packed").write_bytes(gzip.compress(publishing(*BAD).finish().text().encode()))
    project.write("runs/empty.jsonl", "")
    project.write("runs/t/agent/run.jsonl", publishing(*GOOD).finish().text())
    project.write("runs/t/result.json", '{"task_name": "site", "rewards": {"reward": 1}}')
    s3.put("runs", "traces/runs", recursive=True)
    assert as_local(skillcov.check("s3://traces/runs/")) == as_local(skillcov.check("runs"))


def test_an_object_that_changes_or_vanishes_is_never_taken_from_the_cache(runs, s3, monkeypatch):
    for name in "abc":
        s3.pipe(f"traces/runs/{name}.jsonl", publishing(*GOOD).finish().text().encode())
    assert runs.check("s3://traces/runs", require="publish").status == 0
    s3.pipe("traces/runs/a.jsonl", s3.cat("traces/runs/a.jsonl").replace(b"ublish", b"unlish"))
    listed = skillcov.api.checking.sources_of("s3://traces/runs")
    s3.rm("traces/runs/b.jsonl")
    monkeypatch.setattr(skillcov.api.checking, "sources_of", lambda _: listed)
    results = runs.check("s3://traces/runs").results
    assert [trace.loaded for trace in results.traces] == [("punlish",), ("publish",)]
    assert [(problem.file, problem.unread) for problem in results.problems] == [("s3://traces/runs/b.jsonl", True)]


def test_a_wrong_key_or_bucket_is_unread(runs, s3, monkeypatch):
    s3.put("runs/1.jsonl", "traces/runs/1.jsonl")
    assert command("check", "s3://no-such-bucket/runs").exit_code == 3
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    type(s3).clear_instance_cache()
    report = runs.check("s3://traces/runs")
    assert (report.status, "Permission denied" in report.text()) == (3, True)


def test_credentials_in_urls_reach_neither_a_report_nor_the_cache(runs, monkeypatch):
    pytest.importorskip("aiohttp")
    monkeypatch.setattr(SimpleHTTPRequestHandler, "log_message", lambda *_: None)
    server = ThreadingHTTPServer((HOST, 0), partial(SimpleHTTPRequestHandler, directory=runs.runs))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    place = f"{HOST}:{server.server_port}"
    urls = [f"http://me:hush@{place}/1.jsonl", f"http://{place}/2.jsonl?sig=hush", f"http://hush@{place}/lost?s=hush"]
    with server:
        result = command("check", *urls, f"http://{place}/3.jsonl", "-v", "--json", "out.json")
        server.shutdown()
    results = skillcov.read_results("out.json").results
    assert [trace.path for trace in results.traces] == [f"http://{place}/{number}.jsonl" for number in (1, 2, 3)]
    assert [(problem.file, problem.unread) for problem in results.problems] == [(f"http://{place}/lost", True)]
    written = [Path("out.json"), *Path.home().rglob("*.sqlite")]
    assert "hush" not in result.output and not any(b"hush" in file.read_bytes() for file in written)


@pytest.mark.parametrize(
    ("url", "public"),
    [
        ("s3://KEY:se/cr+et@bucket/a.jsonl", "s3://bucket/a.jsonl"),
        ("sftp://me:p@ss@host:22/a.jsonl", "sftp://host:22/a.jsonl"),
        ("https://host:8443/runs/me@work.jsonl?X-Amz-Signature=1&b=2", "https://host:8443/runs/me@work.jsonl"),
        ("runs/what?.jsonl", "runs/what?.jsonl"),
    ],
)
def test_how_a_url_is_shown(url, public):
    assert shown(url) == public


def test_a_trace_cannot_name_a_url_or_leave_its_remote_folder():
    fsspec = pytest.importorskip("fsspec")
    fsspec.filesystem("memory").pipe({"/runs/in.json": b"{}", "/out.json": b"{}"})
    assert storage.inside("memory://runs", "./in.json") == "memory://runs/in.json"
    for folder in ("", "memory://runs"):
        assert {storage.inside(folder, name) for name in ("memory://out.json", "../out.json", "/out.json")} == {None}


def test_an_unknown_scheme_is_named(project):
    pytest.importorskip("fsspec")
    with pytest.raises(skillcov.UsageError, match="s4://"):
        project.check("s4://traces")

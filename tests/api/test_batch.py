import json
import os
import signal
import subprocess
import sys
import threading
import time

import pytest

import stowly
from stowly import InputError
from stowly.api.workers import open_workers, spread
from stowly.formats.journal import open_journal

HEADER = "order,sku,qty,length_mm,width_mm,height_mm,weight_kg\n"
CARTONS = ["300x200x100mm,payload=5kg,name=small", "600x400x400mm,payload=20kg,name=large"]
ROWS = "A,book,2,200,150,30,0.5\nB,book,1,200,150,30,0.5\nC,kettle,3,250,200,250,1.5\nA,pen,4,150,20,20,0.02\n"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "plans.jsonl"


def run(rows, out, **options):
    source = ((HEADER + rows).encode(), "orders.csv")
    return stowly.batch(source, **{"by": "order", "containers": CARTONS, "out": out, "workers": 1, **options})


def plans(out):
    documents = [json.loads(line) for line in out.read_text().splitlines()]
    by_order = {document["order"]: document for document in documents}
    assert len(by_order) == len(documents)
    return by_order


def many_orders(count):
    return "".join(f"{n},book,{n % 5 + 1},200,150,30,0.5\n{n},mug,2,110,90,100,0.4\n" for n in range(count))


def test_each_order_gets_a_valid_plan_in_its_smallest_carton(out):
    seen = []
    summary = run(ROWS, out, on_result=seen.append)
    assert summary.complete and summary.containers == {"small": 2, "large": 1}
    assert {result.order: result.to_dict() for result in seen} == plans(out)
    assert len(plans(out)["A"]["containers"][0]["boxes"]) == 6
    assert not any(map(stowly.check, plans(out).values()))


def test_bad_orders_are_reported_and_the_rest_go_on(out):
    summary = run(
        ROWS + "D,lamp,1,TBC,100,100,1\nD,book,1,200,150,30,0.5\nE,ski,1,1800,100,50,3\nF,a,1,9,9,9,1\n,b,1,9,9,9,1",
        out,
    )
    assert not summary.complete and summary.done == 6
    assert summary.left_out == {"E": 1} and summary.refused.keys() == {"D", "F"}
    assert "D6" in plans(out)["D"]["error"] and "Row 10 has no order" in plans(out)["F"]["error"]


def test_a_rerun_packs_only_what_is_missing_cut_off_refused_or_changed(out):
    run(ROWS + "D,lamp,1,TBC,100,100,1\nE,mug,1,110,90,100,0.4\n", out)
    out.write_bytes(out.read_bytes()[:-40])
    packed = []
    summary = run(
        ROWS.replace("B,book,1", "B,book,2") + "D,lamp,1,90,90,90,1\nE,mug,1,110,90,100,0.4\n",
        out,
        on_result=packed.append,
    )
    assert [result.order for result in packed] == ["B", "D", "E"]
    assert summary.complete and summary.resumed == 2 and len(plans(out)) == 5


def test_other_containers_or_rules_void_the_earlier_plans(out):
    run(ROWS, out)
    assert run(ROWS, out, containers=CARTONS[1:]).resumed == 0
    ruled = {"containers": CARTONS[1:], "rules": [{"rule": "on_floor", "items": "book"}]}
    assert run(ROWS, out, **ruled).resumed == 0
    assert run(ROWS, out, **ruled).resumed == 3


@pytest.mark.parametrize("content", [b"my notes\n", b"my notes", b'{"order":"Z","error":"x"}\n'])
def test_a_file_from_elsewhere_is_left_alone(out, content):
    out.write_bytes(content)
    with pytest.raises(InputError, match="left as it is"):
        run(ROWS, out)
    assert out.read_bytes() == content


@pytest.mark.skipif(sys.platform == "win32", reason="needs file locks")
def test_two_batches_cannot_share_a_file(out):
    with open_journal(out, bool), pytest.raises(InputError, match="Another batch"):
        run(ROWS, out)


def test_a_preference_is_read_once_and_holds_wherever_it_applies(out):
    assert run(ROWS + "D,book,2,210,150,30,0.6\n", out, prefer="nothing on the books").complete
    for order in "AD":
        assert any(report["origin"] == "sentence" and report["items"] for report in plans(out)[order]["rules"])
    assert not any(map(stowly.check, plans(out).values()))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"by": "customer"}, "No column"),
        ({"method": "magic"}, "no method"),
        ({"containers": ["1x1x1m,cost=1", "20ft"]}, "cost"),
    ],
)
def test_a_fault_of_the_whole_batch_writes_nothing(out, options, cause):
    with pytest.raises(InputError, match=cause):
        run(ROWS, out, **options)
    assert not out.exists()


def test_stopping_keeps_what_is_done(out):
    stop = threading.Event()
    summary = run(many_orders(8), out, seconds=0.1, stop=stop, on_result=lambda _: stop.set())
    assert 0 < summary.done == len(plans(out)) < 8


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_the_command_resumes_after_a_kill(tmp_path, out):
    (orders := tmp_path / "orders.csv").write_text(HEADER + many_orders(200))
    options = [
        "--by",
        "order",
        "--out",
        out,
        "--workers",
        "1",
        *(word for spec in CARTONS for word in ("--containers", spec)),
    ]
    with subprocess.Popen([sys.executable, "-m", "stowly", "batch", orders, *options]) as process:
        while process.poll() is None and not (out.exists() and b"\n" in out.read_bytes()):
            time.sleep(0.005)
        process.kill()
    summary = run(many_orders(200), out)
    assert summary.complete and 0 < summary.resumed < 200 and len(plans(out)) == 200


def test_a_task_that_kills_its_worker_is_found_and_the_rest_are_done_once():
    def work(chunk):
        return [os._exit(1) if task == 3 else task for task in chunk]

    with open_workers(2, None) as workers:
        chunks = spread(work, [[0, 1], [2, 3], [4, 5]], workers, lambda task: -task, threading.Event())
        assert sorted(result for chunk in chunks for result in chunk) == [-3, 0, 1, 2, 4, 5]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_no_order_is_lost_or_doubled_when_a_dask_worker_is_killed(out):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None, "silence_logs": 50}
    with distributed.LocalCluster(n_workers=0, **options) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--nthreads", "1"]
        command += ["--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=120)
            summary = run(
                many_orders(300),
                out,
                scheduler=cluster.scheduler_address,
                on_result=lambda _: workers[0].send_signal(signal.SIGKILL),
            )
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert summary.complete and plans(out).keys() == set(map(str, range(300)))


@pytest.mark.parametrize(("handling", "left_out"), [(None, {"A": 1}), ("lift=10mm", {}), ("off", {})])
def test_handling_limits_apply_to_each_order(handling, left_out):
    orders = b"Order,Name,Length (mm),Width (mm),Height (mm),Weight each (kg)\nA,press,1000,1000,2260,900\n"
    summary = stowly.batch((orders, "orders.csv"), by="Order", containers="20ft", handling=handling, workers=1)
    assert summary.left_out == left_out


def test_orders_go_onto_pallets_or_into_cartons_that_shrink():
    content, found = b"Order,Item,Qty,L (cm),W (cm),H (cm)\nA,mug,8,10,10,10\nB,tin,20,40,40,40\n", []
    for options in ({"pallets": "eur-pallet", "containers": "20ft"}, {"containers": "200x200x200cm,shrink"}):
        assert stowly.batch((content, "orders.csv"), by="Order", workers=1, on_result=found.append, **options).complete
    documents = [result.to_dict() for result in found]
    assert [stowly.check(document) for document in documents] == [[]] * 4
    assert [len(document["pallets"]) for document in documents[:2]] == [1, 1]
    assert [document["containers"][0]["fill"] for document in documents[2:]] == [1, 1]
